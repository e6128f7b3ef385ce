"""A report that is open for review: its live state, and the decisions that are made on it."""

import logging
import threading
from collections.abc import Iterable
from dataclasses import replace

from l1seg.errors import InputError, RunError
from l1seg.io.folder import Folder
from l1seg.io.lock import locked
from l1seg.patchwriting.decision_files import editing, remove_from_list
from l1seg.patchwriting.decisions import Action, Decision, HashedPassage, essay_subject
from l1seg.report.teacher.cases import Essays, Report
from l1seg.report.teacher.drawing import draw
from l1seg.report.teacher.publishing import follow_dismissals
from l1seg.report.teacher.stored import read_contents

log = logging.getLogger(__name__)


class Desk:
    """Reads the folder afresh for each request, since a scan may have run since the last."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._loaded: tuple[list[str], Essays] | None = None
        self._wanted = threading.Event()  # the static pages are behind
        self._drawing = threading.Lock()
        self.report()  # refuses a folder that holds no report

    def report(self) -> Report:
        contents = read_contents(self.folder)
        if contents is None:
            raise InputError(
                f"{self.folder.url} holds no report that can be reviewed; give the --out folder of "
                "a scan, or run the scan again if its report is damaged or from an older l1seg."
            )
        loaded = self._loaded
        if loaded is None or loaded[0] != contents.parts:
            self._loaded = loaded = contents.parts, Essays(self.folder, contents.parts)
        decisions, _ = follow_dismissals(self.folder, [loaded[1]])
        return Report(contents, loaded[1], decisions)

    def decide(self, action: Action, subject: str, essay_id: str | None, note: str = "") -> None:
        """Save a decision on a finding, a group, or an essay as a whole."""
        if action == "note" and not note:
            return
        decision = replace(self._decision(action, subject, essay_id), note=note)
        with editing(self.folder) as stored:
            is_a_double_click = any(
                replace(last, id=decision.id, at=decision.at) == decision
                for last in stored.decisions[-1:]
            )
            if not is_a_double_click:
                stored.decisions = [*stored.decisions, decision]
        self.redraw()

    def undo(self, decision_id: str) -> None:
        with editing(self.folder) as stored:
            for decision in stored.decisions:
                if decision.id == decision_id and decision.is_listed:
                    remove_from_list(self.folder, decision.subject)
            stored.decisions = [each for each in stored.decisions if each.id != decision_id]
        self.redraw()

    def mark_seen(self, ids: Iterable[str]) -> None:
        with editing(self.folder) as stored:
            stored.seen = sorted({*stored.seen, *ids})
        self.redraw(patience=0)

    def redraw(self, patience: float = 1.0) -> None:
        """Bring the static pages and the tables up to date.

        A running scan or a large class holds that up, so after `patience` seconds it goes on in
        the background.
        """
        self._wanted.set()
        drawer = threading.Thread(target=self._draw_if_wanted, daemon=True)
        drawer.start()
        drawer.join(patience)

    def _draw_if_wanted(self) -> None:
        try:
            with self._drawing:
                if self._wanted.is_set():  # or another thread has drawn this change with its own
                    with locked(self.folder):
                        self._wanted.clear()
                        draw(self.folder, self.report())
        except (OSError, InputError, RunError) as error:
            log.warning("Decisions are saved, but the static pages are not up to date: %s", error)

    def _decision(self, action: Action, subject: str, essay_id: str | None) -> Decision:
        report = self.report()
        if action == "assignment" and subject in report.groups:
            return _on_group(report, subject, report.groups[subject].text)
        if essay_id in report.cases:
            essay = report.essays[essay_id]
            finding = next((each for each in essay.result.findings if each.id == subject), None)
            if finding and action != "assignment":
                passage = HashedPassage.of_finding(finding, essay.text)
                return Decision(action, subject, essay_id, passage=passage)
            if finding and finding.group:
                return _on_group(report, finding.group, essay.text[finding.start : finding.end])
            if subject == essay_subject(essay) and action in ("discussed", "note"):
                return Decision(action, subject, essay_id)
        raise InputError(
            "Nothing was saved: the report no longer has that finding, perhaps because a scan has "
            "changed it. Go back, and load the page again."
        )


def _on_group(report: Report, group: str, wording: str) -> Decision:
    """Call a group's wording the assignment's, in the version that the teacher was shown."""
    hashes = (case.row.text_hash for case in report.members(report.groups[group]))
    return Decision("assignment", group, passage=HashedPassage.of_group(wording, hashes))
