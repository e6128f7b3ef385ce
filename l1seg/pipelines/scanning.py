"""The scan's stages. Each is a bag of tasks that read what the stage before left in the folder.

Read each batch into a part; index the archive by shard, once; find the submissions' hits by shard;
judge each part; join the matches into groups; draw the pages. No process holds the corpus.
"""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from l1seg import __version__
from l1seg.io.folder import Folder
from l1seg.io.hashing import digest
from l1seg.io.reading import Reader
from l1seg.patchwriting import library
from l1seg.patchwriting.detectors import Detector
from l1seg.patchwriting.groups import Place, sharings
from l1seg.patchwriting.library import ROLES, ScanFiles
from l1seg.patchwriting.packs import DamagedState, StoredRecords
from l1seg.patchwriting.results import Group, Notice, Role, Summary, Unchecked
from l1seg.patchwriting.state import FILE_NAMES, Input, LastScan, ScanState
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import batches_of, over_batches, prepare
from l1seg.pipelines.scan_tasks import Judged, Preparation, judge_part, label_part, parts_of
from l1seg.report.teacher import publishing, stored
from l1seg.report.teacher.publishing import Published
from l1seg.report.teacher.released import keep_dismissals
from l1seg.text.settings import TAGGER_VERSION, TagSettings

log = logging.getLogger(__name__)

_EFFORT = 4  # a scan's time as a multiple of tagging's, without its detectors


@dataclass
class Scan:
    """One run, into a folder whose lock the caller holds."""

    cluster: Cluster
    folder: Folder
    readers: Mapping[Role, Reader]
    settings: TagSettings
    detectors: Sequence[Detector]
    notices: list[Notice]  # of detectors that cannot run
    classmates: bool
    dismiss: Collection[str]
    allow_empty: bool

    def run(self) -> Published:
        """Scan, and write the report. A damaged file of the state is deleted and made again."""
        self.folder.claim("scan", f"{publishing.FILE_NAMES}|{FILE_NAMES}")
        self.cluster.will_write(self.folder)
        remade = set[str]()
        while True:
            state = ScanState(self.folder)
            keep_dismissals(self.folder, self.dismiss)
            try:
                return self._run(state)
            except DamagedState as damaged:
                if damaged.name in remade:
                    raise
                log.info("%s is damaged, and is being made again.", damaged.name)
                remade.add(damaged.name)
                if self.folder.exists(damaged.name):
                    self.folder.fs.rm_file(f"{self.folder.root}/{damaged.name}")

    def _run(self, state: ScanState) -> Published:
        inputs = self._inputs(state)
        parts = {role: inputs[role].parts if role in inputs else [] for role in ROLES}
        layout = ScanFiles(self.folder.url, parts)
        scan = replace(state.last, inputs=inputs, key=digest(layout.keys, self.classmates))
        if scan.key != state.last.key or stored.intact_parts(self.folder) != scan.essays:
            self._index(state, layout)
            judged = self._judge(state, layout)
            essays, groups = self._group(judged)
            scan = LastScan(inputs, scan.key, essays, groups, [j.memo for j in judged if j.memo])
        draw = partial(self._near.map, title="Drawing pages")
        summary = self._summary(scan, layout)
        published = publishing.publish(self.folder, scan.essays, summary, self.dismiss, draw)
        state.finish(scan, layout, published.files)
        statuses = Counter(result.status for result in published.results)
        counts = layout.read("submission"), statuses["skipped"], statuses["failed"]
        log.info("%d read, %d skipped, %d failed.", *counts)
        return published

    @cached_property
    def _near(self) -> Cluster:
        """Workers that reach the folder."""
        return self.cluster.near(self.folder)

    def _inputs(self, state: ScanState) -> dict[Role, Input]:
        """Each role's parts. Input that the listing shows to be unchanged is not opened."""
        detectors = [(each.name, each.fingerprint()) for each in self.detectors]
        salt = digest(__version__, TAGGER_VERSION, self.settings, detectors)
        listed = {role: reader.fingerprint() for role, reader in self.readers.items()}
        fingerprints = {role: each and digest(salt, each) for role, each in listed.items()}
        known = {role: state.unchanged(role, fingerprints[role]) for role in self.readers}
        if not all(known.values()):
            busy = [self.readers[r] for r in self.readers if not known[r] or r == "submission"]
            prepare(self.cluster, *busy, effort=_EFFORT + sum(d.effort for d in self.detectors))
        inputs = {}
        for role in self.readers:
            inputs[role] = known[role] or self._read(state, role, salt, fingerprints[role])
            state.refuse_if_unread(role, inputs[role].parts, self.allow_empty)
        return inputs

    def _read(self, state: ScanState, role: Role, salt: str, fingerprint: str | None) -> Input:
        reader, names, last = self.readers[role], state.named(role), state.last.inputs.get(role)
        intact = {part.name: part for part in (last.parts if last else ()) if part.name in names}
        preparation = Preparation(
            role, self.settings, self.detectors, salt, StoredRecords(self.folder, names), intact
        )
        cluster = self._near if names else self.cluster  # reusing documents needs the folder
        summaries = over_batches(
            cluster,
            parts_of,
            batches_of(cluster, reader),
            preparation,
            title=f"Reading each {role}",
            size=reader.size,
            into=self.folder,
        )
        return Input(fingerprint, [part for own in summaries for part in own], reader.authorship)

    def _index(self, state: ScanState, layout: ScanFiles) -> None:
        roles = [
            r for r in ROLES if layout.parts[r] and layout.catalogue_name(r) not in state.files
        ]
        shards = [n for n, name in enumerate(layout.archive_names) if name not in state.files]
        hits = range(len(layout.hits_names) if layout.parts["submission"] else 0)
        for function, items, title in (
            (library.write_catalogue, roles, "Listing"),
            (library.write_archive_shard, shards, "Indexing the archive"),
            (library.write_hits, hits, "Looking up seeds"),
        ):
            list(self._near.map(function, items, layout, title=title))

    def _judge(self, state: ScanState, layout: ScanFiles) -> list[Judged]:
        parts, memos = (
            range(len(layout.parts["submission"])),
            StoredRecords(self.folder, state.named("memo")),
        )
        shared = layout, self.classmates, memos, self.detectors
        return list(self._near.map(judge_part, parts, *shared, title="Matching"))

    def _group(self, judged: list[Judged]) -> tuple[list[str], list[Group]]:
        """The files of the essays once their findings name their groups, and the groups."""
        found = sharings(link for part in judged for link in part.links)
        ids = {place: each.id for each in found for place in each.places}
        jobs = [(j.essays, {own: ids[own] for own, _ in j.links}) for j in judged if j.links]
        firsts = {each.places[0] for each in found}
        labelled = self._near.map(label_part, jobs, self.folder.url, firsts, title="Grouping")
        renamed, texts = dict[str, str](), dict[Place, str]()
        for (old_name, _), (name, own_texts) in zip(jobs, labelled, strict=True):
            renamed[old_name] = name
            texts |= own_texts
        essays = [renamed.get(part.essays, part.essays) for part in judged]
        return essays, [each.with_text(texts[each.places[0]]) for each in found]

    def _summary(self, scan: LastScan, layout: ScanFiles) -> Summary:
        unchecked = [
            Unchecked(role, id_, cause)
            for role in ROLES
            if role != "submission"
            for part in layout.parts[role]
            for id_, _, cause in part.problems
        ]
        empty = [
            Notice("empty", f"There are no files in {root}, so nothing there was compared.")
            for reader in self.readers.values()
            for root in reader.empty_roots
        ]
        return Summary(
            sources=[id_ for part in layout.parts["source"] for id_ in part.readings],
            templates=layout.read("template"),
            archived=layout.read("archive"),
            classmates=self.classmates,
            authorship=scan.inputs["submission"].authorship,
            detectors=[detector.name for detector in self.detectors],
            groups=scan.groups,
            notices=self.notices + empty,
            unchecked=unchecked,
        )
