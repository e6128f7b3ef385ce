"""The note that Blackboard adds to each attempt. It holds any answer that the student typed.

A receipt is in the site's language, so it is read by its shape: some `Label: value` lines, then
three headed sections, for the answer, the comments and the files.
"""

import hashlib
import re
from collections.abc import Container, Iterable
from dataclasses import replace

from l1seg.io.document import Document, Unreadable
from l1seg.io.files import File
from l1seg.io.formats import with_text
from l1seg.io.formats.plain import read_plain

_ATTEMPT = re.compile(r".*?_attempt_\d{4}(?:-\d\d){5}")
_USER = re.compile(r"[(（]([^()（）\n]+)[)）]\s*$")
_HEADING = re.compile(r"(?:(?<=\n\n)[^\n<:：]{1,40}[:：][ \t]*$|^Submission Field:)", re.MULTILINE)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_LONGEST_PLACEHOLDER = 160  # characters in "There is no student submission text data ..."


def is_receipt(id_: str) -> bool:
    attempt = _attempt_of(id_)
    return attempt is not None and id_ == f"{attempt}.txt"


def attempts_with_files(files: Iterable[File]) -> set[str | None]:
    return {_attempt_of(file.id) for file in files if not is_receipt(file.id)}


def _attempt_of(id_: str) -> str | None:
    match = _ATTEMPT.match(id_) if "_attempt_" in id_ else None
    return match[0] if match else None


def user_name(receipt: File) -> str | None:
    """The user in a first line such as `Name: Ann Example (aexample)`."""
    first_line = receipt.head(500).decode(errors="replace").partition("\n")[0]
    match = _USER.search(first_line)
    return match[1] if match else None


def typed_answer(
    document: Document, receipt: File, with_files: Container[str | None]
) -> Document | None:
    """`document` with the typed answer as its text, or None if the attempt is its files alone."""
    data = receipt.read()
    document = replace(document, sha256=hashlib.sha256(data).hexdigest())
    text = read_plain(data, receipt.encoding).replace("\r\n", "\n")
    headings = list(_HEADING.finditer(text))
    answer = ""
    if headings:
        # The answer may hold lines that look like headings, so its end is counted from the back.
        following = headings[1:][-2:]
        answer = text[headings[0].end() : following[0].start() if following else None].strip()
    if _TAG.search(answer):
        page = with_text(replace(document, id="answer.html"), f"\ufeff{answer}".encode())
        return replace(page, id=document.id, sha256=document.sha256)
    is_in_english = "Submission Field:" in text
    if is_in_english:
        is_placeholder = answer.startswith("There is no student")
    else:
        is_placeholder = len(answer) <= _LONGEST_PLACEHOLDER
    if answer and not is_placeholder:
        return replace(document, text=answer)
    if _attempt_of(receipt.id) in with_files:
        return None
    raise Unreadable("the attempt has no file and no typed answer; ask for it again")
