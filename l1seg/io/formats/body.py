"""The text that a reader sees, built up from what any format's reader finds."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from l1seg.io.document import Document, Note, Notice, Unreadable
from l1seg.io.formats.look import Look
from l1seg.io.formats.pictures import Pictures
from l1seg.io.lexicon import word_ranks

# Until the text is final, these noncharacters hold the places of things that are not text.
_NO_ROOM, _BLANK, _ANCHOR, _PAGE = _PLACEHOLDERS = "\ufdd0\ufdd1\ufdd2\ufdd3"
_ANY_PLACEHOLDER = re.compile(f"[{_PLACEHOLDERS}]")
_GAPS = re.compile(f"[{_NO_ROOM}{_BLANK}]+")
_RAISED_NUMBERS = re.compile(r"[\d\s,–-]+")
_SUPERSCRIPTS = str.maketrans("0123456789–-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_QUOTATION_INDENT = 20  # points, beyond the body's own
_LONGEST_HEADER = 80  # words
_PARAGRAPH_BREAK = "\n\n"


class _Paragraph(NamedTuple):
    text: str
    look: Look


@dataclass
class _Flow:
    """The body, or one aside: a note or a text box."""

    paragraphs: list[_Paragraph] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)  # the paragraph being written
    anchored: list[Hashable] = field(default_factory=list)  # the note for each anchor, in order
    note: Hashable | None = None


class Body:
    """Collects a file's text in reading order, and leaves out what a reader cannot see.

    Notes and text boxes are set aside and follow the body, so that they interrupt no sentence.
    `code_page` is the user's choice for text that is not Unicode and declares no encoding.
    """

    def __init__(self, code_page: str | None = None) -> None:
        self.code_page = code_page
        self.notices: list[Notice] = []
        self.pictures = Pictures()
        self._flows = [_Flow()]
        self._open_flows = [self._flows[0]]
        self.hidden_characters = 0

    def write(self, text: str, look: Look) -> None:
        """Add text to the current paragraph."""
        if (look.takes_no_room or look.blends_in) and text.strip():
            self.hidden_characters += len("".join(text.split()))
            self.leave_gap(takes_room=not look.takes_no_room)
        elif look.concealed:
            self.leave_gap(takes_room=False)
        elif look.raised and _RAISED_NUMBERS.fullmatch(text):
            # As plain digits, the mark in "by 2019.1" would pass for part of a number.
            self._open_flows[-1].pending.append(text.translate(_SUPERSCRIPTS))
        else:
            self._open_flows[-1].pending.append(_ANY_PLACEHOLDER.sub("", text))

    def leave_gap(self, takes_room: bool) -> None:
        """Record that hidden text stood here, which may or may not have parted two words."""
        self._open_flows[-1].pending.append(_BLANK if takes_room else _NO_ROOM)

    def end_paragraph(self, look: Look) -> None:
        """End the current paragraph, whose indent and style `look` gives."""
        flow = self._open_flows[-1]
        if text := _tidied("".join(flow.pending)):
            flow.paragraphs.append(_Paragraph(text, look))
        flow.pending.clear()

    def anchor(self, note: Hashable) -> None:
        """Record that a note's mark stands here. The note itself may come before or after."""
        self._open_flows[-1].pending.append(_ANCHOR)
        self._open_flows[-1].anchored.append(note)

    def start_page(self) -> None:
        self._flows[0].pending.append(_PAGE)

    def pass_over_header(self, text: str) -> None:
        """Take note of a header or footer, which is not read. Prose there gets a notice."""
        if len(text.split()) > _LONGEST_HEADER:
            message = f"A header or footer of over {_LONGEST_HEADER} words was not read."
            self.notices.append(Notice("unread", message))

    def open_aside(self, note: Hashable | None = None) -> None:
        """Write to a text box, or to the note that `anchor` knows by this key, until it closes."""
        self._flows.append(_Flow(note=note))
        self._open_flows.append(self._flows[-1])

    def close_aside(self) -> None:
        self.end_paragraph(Look())
        self._open_flows.pop()

    def fill(self, document: Document) -> Document:
        """`document` with the text, the places of its quotations, notes and pages, and notices."""
        while self._open_flows:
            self.close_aside()
        layout = _Layout(_body_indent(self._flows[0].paragraphs))
        for flow in self._flows:
            layout.add(flow)
        text = _PARAGRAPH_BREAK.join(layout.texts)
        if not text and self.hidden_characters:
            raise Unreadable("all of its text is hidden, tiny or white; ask for a readable copy")
        if not text and self.pictures.count:
            raise Unreadable("it holds only pictures, with no text layer; run OCR on it", "skipped")
        notices = [*self._hidden_notices(), *self.pictures.notices(len(text)), *self.notices]
        return replace(
            document,
            text=text,
            block_quotes=layout.block_quotes,
            notes=layout.notes(),
            page_starts=[min(start, len(text)) for start in layout.page_starts],
            notices=[*document.notices, *dict.fromkeys(notices)],
        )

    def _hidden_notices(self) -> Iterator[Notice]:
        if count := self.hidden_characters:
            yield Notice(
                "hidden",
                "Text that a reader cannot see (hidden, tiny, or the colour of its background) "
                f"was left out: {count:,} character{'s' * (count > 1)}.",
            )


class _Layout:
    """Lays flows end to end, and turns placeholders into offsets."""

    def __init__(self, body_indent: float) -> None:
        self.texts: list[str] = []
        self.block_quotes: list[tuple[int, int]] = []
        self.page_starts: list[int] = []
        self._body_indent = body_indent
        self._offset = 0  # where the next paragraph starts
        self._anchors: list[tuple[int, Hashable]] = []
        self._note_spans: dict[Hashable, tuple[int, int]] = {}

    def add(self, flow: _Flow) -> None:
        flow_start, anchored = self._offset, iter(flow.anchored)
        for paragraph in flow.paragraphs:
            start = self._offset
            unstripped = _ANY_PLACEHOLDER.sub("", paragraph.text)
            text, leading_space = unstripped.strip(), len(unstripped) - len(unstripped.lstrip())
            if text:
                self.texts.append(text)
                self._offset += len(text) + len(_PARAGRAPH_BREAK)
                if flow.note is None and self._is_block_quote(paragraph.look):
                    self.block_quotes.append((start, start + len(text)))
            for earlier, placeholder in enumerate(_ANY_PLACEHOLDER.finditer(paragraph.text)):
                at = start + min(max(0, placeholder.start() - earlier - leading_space), len(text))
                if placeholder[0] == _PAGE:
                    self.page_starts.append(at)
                else:  # a mark on a line of its own belongs to the paragraph before
                    self._anchors.append((at if text else self._end, next(anchored)))
        if flow.note is not None and self._offset > flow_start:
            self._note_spans[flow.note] = (flow_start, self._end)

    def notes(self) -> list[Note]:
        spans = self._note_spans
        return [Note(at, *spans[note]) for at, note in self._anchors if note in spans]

    @property
    def _end(self) -> int:
        return max(0, self._offset - len(_PARAGRAPH_BREAK))

    def _is_block_quote(self, look: Look) -> bool:
        is_set_in = look.indent - self._body_indent >= _QUOTATION_INDENT
        return look.quotation or (is_set_in and not (look.hangs or look.listed))


def _body_indent(paragraphs: list[_Paragraph]) -> float:
    """The indent of ordinary text. Where nearly all is indented, that is layout, not quotation."""
    plain = [each for each in paragraphs if not (each.look.hangs or each.look.listed)]
    remaining = sum(len(paragraph.text) for paragraph in plain) / 4
    for paragraph in sorted(plain, key=lambda paragraph: paragraph.look.indent):
        remaining -= len(paragraph.text)
        if remaining <= 0:
            return paragraph.look.indent
    return 0


def _tidied(text: str) -> str:
    """A paragraph with single spaces, whole characters, and no gaps left by hidden text."""
    if not text.isascii():
        # RTF and PDF give characters beyond 16 bits as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if _GAPS.search(text):
            text = re.sub(r"\S+", lambda chunk: _close_gaps(chunk[0]), text)
        text = re.sub(rf"(?<=\w){_ANCHOR}+(?=\w)", r"\g<0> ", text)  # the mark kept words apart
        text = re.sub(rf"(?<! ) ++({_ANCHOR}+)(?= )", r"\1", text)
    return re.sub(" {2,}", " ", text).strip()


def _close_gaps(chunk: str) -> str:
    """Hidden letters may stand inside a word, or in place of the spaces between words."""
    pieces = _GAPS.split(chunk)
    if len(pieces) == 1:
        return chunk
    words = ["".join(filter(str.isalpha, piece)).lower() for piece in pieces]
    known, whole = word_ranks(), "".join(words)
    is_one_word = whole in known
    is_several = 2 * sum(len(word) for word in words if len(word) > 2 and word in known) > len(
        whole
    )
    if is_one_word == is_several:
        return chunk.replace(_NO_ROOM, "").replace(_BLANK, " ")  # as it shows on the page
    return (" " if is_several else "").join(pieces)
