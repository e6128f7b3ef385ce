"""The poster's system in a model's folder."""

import gzip
from dataclasses import asdict
from typing import Any

from l1seg.evidence.calibration import Calibration
from l1seg.evidence.cross_entropy import LanguageModels
from l1seg.evidence.families import Family
from l1seg.evidence.poster import PosterSystem, Svm
from l1seg.evidence.smoothing import Smoothing
from l1seg.model.contents import ModelFiles, by_name, with_arrays


def put_poster(poster: PosterSystem, contents: ModelFiles) -> dict[str, Any]:
    """Write the language models, and return the system's entry for the manifest."""

    def put_family(models: LanguageModels) -> dict[str, Any]:
        files = [contents.put(gzip.compress(arpa, 1, mtime=0), "arpa.gz") for arpa in models.arpas]
        return asdict(models.family) | {"vocabulary": models.vocabulary, "files": files}

    return {
        "context": poster.context,
        "svm": by_name(poster.svm),
        "calibration": by_name(poster.calibration),
        "families": [put_family(models) for models in poster.models],
    }


def get_poster(stored: dict[str, Any], contents: ModelFiles) -> PosterSystem:
    """Undo `put_poster`."""

    def get_family(entry: dict[str, Any]) -> LanguageModels:
        smoothing = Smoothing(**entry["smoothing"])
        family = Family(entry["name"], entry["order"], entry["lowercase"], smoothing)
        arpas = [gzip.decompress(contents.get(name)) for name in entry["files"]]
        return LanguageModels(family, entry["vocabulary"], arpas)

    return PosterSystem(
        [get_family(entry) for entry in stored["families"]],
        [(name, value) for name, value in stored["context"]],
        Svm(**with_arrays(stored["svm"])),
        Calibration(**with_arrays(stored["calibration"])),
    )
