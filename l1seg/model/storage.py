"""A model as a folder: NumPy arrays, ARPA files and a manifest. Nothing in it can run."""

import gzip
import hashlib
import io
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.cross_entropy import LanguageModels
from l1seg.evidence.families import Family
from l1seg.evidence.identifier import Identifier
from l1seg.evidence.linear import LinearModel, View
from l1seg.evidence.poster import PosterSystem, Svm
from l1seg.evidence.smoothing import Smoothing
from l1seg.evidence.vocabulary import Vocabulary
from l1seg.io.folder import Folder, stamp_of
from l1seg.model.model import Model
from l1seg.model.results import Outcome
from l1seg.segmenters.auto import Caution
from l1seg.segmenters.writers import WriterModel

FORMAT_VERSION = 1
BUILT_IN = Path(__file__).parents[1] / "data/style"
# Files are named by content, so the old model stays whole until the new manifest is in place.
_FILE_NAMES = r"[0-9a-f]{32}\.(npz|arpa\.gz)"


def claim(folder: Folder) -> None:
    folder.claim("model", _FILE_NAMES)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _lists(numbers: NamedTuple) -> list[Any]:
    return [np.asarray(value).tolist() for value in numbers]


def _arrays(lists: list[Any]) -> list[Any]:
    return [np.array(value) if isinstance(value, list) else value for value in lists]


def save(model: Model, folder: Folder, unread: Sequence[Outcome] = ()) -> None:
    written = []

    def put(data: bytes, extension: str) -> str:
        written.append(f"{_digest(data)}.{extension}")
        folder.write(written[-1], data)
        return written[-1]

    def put_view(view: View) -> str:
        buffer = io.BytesIO()
        scales, weights = view.scales.astype(np.float16), view.weights.astype(np.float16)
        np.savez(buffer, hashes=view.vocabulary.hashes, scales=scales, weights=weights)
        return put(buffer.getvalue(), "npz")

    identifier, poster = model.identifier, model.poster
    folder.write_manifest(
        "model",
        FORMAT_VERSION,
        labels=model.labels,
        unread=dict(Counter(outcome.reason for outcome in unread)),
        calibrated=model.calibrated,
        masked=model.masked,
        penn=model.penn,
        caution=_lists(model.caution),
        views={name: put_view(view) for name, view in identifier.linear.views.items()},
        intercept=identifier.linear.intercept.tolist(),
        text_calibration=_lists(identifier.text_calibration),
        span_calibration=_lists(identifier.span_calibration),
        usual_strength=identifier.usual_strength.tolist(),
        writers=_lists(model.writers),
        rankings=model.rankings,
        poster=poster
        and {
            "context": poster.context,
            "svm": _lists(poster.svm),
            "calibration": _lists(poster.calibration),
            "families": [
                {
                    **asdict(models.family),
                    "vocabulary": models.vocabulary,
                    "files": [put(gzip.compress(a, 1, mtime=0), "arpa.gz") for a in models.arpas],
                }
                for models in poster.models
            ],
        },
    )
    folder.keep_only(written)


def load(url: str | os.PathLike[str] | Model) -> Model:
    if isinstance(url, Model):
        return url
    folder = Folder(url)
    files = folder.fs.ls(folder.root, detail=True) if folder.fs.isdir(folder.root) else []
    stamps = tuple(stamp_of(info) for info in files)
    return (_load if all(stamps) else _load.__wrapped__)(folder.url, stamps)


@lru_cache(2)
def _load(url: str, stamps: tuple[str | None, ...]) -> Model:
    """A program that judges one text at a time reads the model once, until its files change."""
    folder = Folder(url)
    manifest = folder.read_manifest("model", FORMAT_VERSION)
    try:
        model = _from_manifest(manifest, folder)
        _check_shapes(model)
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The model in {folder.url} is damaged ({error}); copy or train it again."
        ) from error
    return model


def _from_manifest(manifest: dict[str, Any], folder: Folder) -> Model:
    def get(name: str) -> bytes:
        data = folder.read(os.path.basename(name))
        if not name.startswith(_digest(data)):
            raise ValueError(f"{name} has changed")
        return data

    def get_view(name: str) -> View:
        arrays: dict[str, Array] = np.load(io.BytesIO(get(name)), allow_pickle=False)
        scales, weights = arrays["scales"].astype(np.float32), arrays["weights"].astype(np.float32)
        return View(
            Vocabulary(arrays["hashes"].astype(np.uint64, copy=False).ravel()), scales, weights
        )

    def get_family(entry: dict[str, Any]) -> LanguageModels:
        smoothing = Smoothing(**entry["smoothing"])
        family = Family(entry["name"], entry["order"], entry["lowercase"], smoothing)
        arpas = [gzip.decompress(get(name)) for name in entry["files"]]
        return LanguageModels(family, entry["vocabulary"], arpas)

    views = {name: get_view(file) for name, file in manifest["views"].items()}
    poster = manifest["poster"]
    return Model(
        labels=manifest["labels"],
        identifier=Identifier(
            LinearModel(views, np.array(manifest["intercept"])),
            Calibration(*_arrays(manifest["text_calibration"])),
            Calibration(*_arrays(manifest["span_calibration"])),
            np.array(manifest["usual_strength"]),
        ),
        writers=WriterModel(*_arrays(manifest["writers"])),
        caution=Caution(*manifest["caution"]),
        calibrated=manifest["calibrated"],
        masked=manifest["masked"],
        penn=manifest["penn"],
        rankings=manifest["rankings"],
        poster=poster
        and PosterSystem(
            [get_family(entry) for entry in poster["families"]],
            [(name, value) for name, value in poster["context"]],
            Svm(*_arrays(poster["svm"])),
            Calibration(*_arrays(poster["calibration"])),
        ),
    )


def _check_shapes(model: Model) -> None:
    """Compiled loops trust these, so someone else's model must be checked first."""
    linear = model.identifier.linear
    for view in linear.views.values():
        size = len(view.vocabulary)
        if (view.scales.shape, view.weights.shape) != ((size,), (size, len(model.labels))):
            raise ValueError("its weights do not fit its labels")
    if linear.intercept.shape != (len(model.labels),):
        raise ValueError("its weights do not fit its labels")
