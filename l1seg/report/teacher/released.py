"""Dismissals in a report of format version 1, which knew a finding by its id alone."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from l1seg.io.folder import MANIFEST, Folder
from l1seg.io.store import from_parquet
from l1seg.patchwriting.decision_files import editing, listed_ids
from l1seg.patchwriting.decisions import Decision, HashedPassage
from l1seg.patchwriting.results import Finding

_PART_NAME = re.compile(r"state/[0-9a-f]{32}\.parquet")
_KEPT_FIELDS = ("id", "kind", "start", "end", "score", "source")


def keep_dismissals(folder: Folder, dismiss: Collection[str] = ()) -> None:
    """Give each dismissed id the passage that it stood for, while the old state still says.

    `dismiss` are the ids that this scan was asked to add, which may be the old report's too.
    """
    old = _old_findings(folder)
    ids = {*listed_ids(folder), *dismiss} if old else set()
    wanted = {essay: own for essay, own in old.items() if any(each.id in ids for each in own)}
    if not wanted:
        return
    dismissals = {}
    for document in _documents(folder, wanted):
        for finding in wanted[document["id"]]:
            if finding.id in ids and _is_in(finding, document):
                passage = HashedPassage.of_finding(finding, document["text"])
                dismissals[finding.id] = Decision(
                    "dismiss", finding.id, document["id"], passage=passage, is_listed=True
                )
    with editing(folder) as decisions:
        decisions.follow_list(ids, dismissals.get)


def _old_findings(folder: Folder) -> dict[str, list[Finding]]:
    """Each essay's findings, or nothing if the folder holds no readable report of version 1."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        manifest = json.loads(folder.read(MANIFEST))
        if manifest["format_version"] == 1:
            return {
                result["id"]: [
                    Finding(**{name: each[name] for name in _KEPT_FIELDS})
                    for each in result["findings"] + result["dismissed"]
                ]
                for _, result in json.loads(folder.read(manifest["results"]))
            }
    return {}


def _documents(folder: Folder, ids: Collection[str]) -> Iterator[dict[str, Any]]:
    for name in filter(_PART_NAME.fullmatch, folder.own_files()):
        with suppress(OSError, ValueError):  # a damaged part: its ids alone remain
            table = from_parquet(folder.read(name), ["id", "text", "forms", "starts"])
            yield from table.filter([id_ in ids for id_ in table["id"].to_pylist()]).to_pylist()


def _is_in(finding: Finding, document: dict[str, Any]) -> bool:
    """Work out the old id again, since a reading or a past essay may have the essay's name."""
    first, last = np.searchsorted(document["starts"], [finding.start, finding.end])
    words = np.array(document["forms"][first:last], np.uint16).tobytes()
    names = repr((document["id"], finding.kind, finding.source)).encode()
    return finding.id.startswith(hashlib.sha256(names + words).hexdigest()[:12])
