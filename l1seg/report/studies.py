"""The files of an experiment."""

from collections.abc import Sequence

import numpy as np

from l1seg.evaluation.exhibits import Exhibit, ResultTable
from l1seg.evaluation.provenance import Provenance
from l1seg.model.confounds import confounded_by_prompt
from l1seg.model.results import Outcome
from l1seg.report.exhibits import Files, exhibit_files, file_pattern
from l1seg.report.tables import to_csv
from l1seg.studies.registry import STUDIES
from l1seg.studies.setup import Setup

FILE_NAMES = file_pattern("|".join(["unread", *(s.exhibit_names for s in STUDIES.values())]))
_PROTOCOLS = {
    "strict": "no test writer or prompt is in training, and priors are chosen on other folds",
    "paper": "the papers' own splits, with prompts shared between training and test",
}


def experiment_files(
    setup: Setup, exhibits: Sequence[Exhibit], provenance: Provenance, unread: Sequence[Outcome]
) -> Files:
    """Return the report, each exhibit's own files, and a list of the texts that were not read."""
    corpus = setup.corpus
    files = exhibit_files(
        "experiment.html",
        exhibits,
        provenance,
        {"Protocol": setup.protocol},
        setup=setup,
        has_composites=any(isinstance(e, ResultTable) and "Pk" in e.frame for e in exhibits),
        protocol=_PROTOCOLS[setup.protocol],
        sizes=dict(zip(corpus.labels, np.bincount(corpus.classes).tolist(), strict=True)),
        writers=len(np.unique(corpus.authors)),
        prompts=len(np.unique(corpus.prompts)),
        is_confounded=confounded_by_prompt(corpus) is not None,
        unread=len(unread),
    )
    if unread:
        rows = ((each.id, each.status, each.reason) for each in unread)
        files["unread.csv"] = to_csv(("id", "status", "reason"), rows)
    return files
