"""A model as a folder: NumPy arrays, ARPA files and a manifest. Nothing in it can run."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from l1seg.errors import InputError
from l1seg.evidence.base import EVIDENCE
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.familiarity import Familiarity, FamiliarityParameters
from l1seg.evidence.identifier import Identifier
from l1seg.io.folder import Folder, stamp_of
from l1seg.model.contents import FILE_NAMES, ModelFiles, by_name, with_arrays
from l1seg.model.migrations import from_version_1
from l1seg.model.model import Caveat, Model
from l1seg.model.parameters import TrainingParameters
from l1seg.model.results import Outcome
from l1seg.segmenters.cohesion import SPAN_FEATURES
from l1seg.segmenters.hypotheses import DecodingParameters
from l1seg.segmenters.writers import WriterModel

FORMAT_VERSION = 2
BUILT_IN = Path(__file__).parents[1] / "data/style"


def claim(folder: Folder) -> None:
    """Reserve a folder for a model, or raise `InputError` if that would overwrite something."""
    folder.claim("model", FILE_NAMES)


def save(model: Model, folder: Folder, unread: Sequence[Outcome] = ()) -> None:
    """Write a model to a claimed folder, with a count of the training texts that were not read."""
    contents, identifier, poster = ModelFiles(folder), model.identifier, None
    if model.poster:
        from l1seg.model.poster_files import put_poster  # only that system needs its imports

        poster = put_poster(model.poster, contents)
    evidence = identifier.evidence
    folder.write_manifest(
        "model",
        FORMAT_VERSION,
        labels=model.labels,
        calibrated=model.calibrated,
        notices=[notice._asdict() for notice in model.notices],
        unread=dict(Counter(outcome.reason for outcome in unread)),
        penn=model.penn,
        parameters=asdict(model.parameters),
        decoding=asdict(model.decoding),
        text_calibration=by_name(identifier.text_calibration),
        span_calibration=by_name(identifier.span_calibration),
        usual_strength=identifier.usual_strength.tolist(),
        ceilings=identifier.ceilings.tolist(),
        familiarity=identifier.familiarity and contents.put_state(asdict(identifier.familiarity)),
        cohesion=contents.put_state(model.writers._asdict()),
        evidence={"name": evidence.name, "state": contents.put_state(evidence.save())},
        rankings=model.rankings,
        poster=poster,
    )
    folder.keep_only(contents.written)


def load(url: str | os.PathLike[str] | Model) -> Model:
    """Read a model of any format version. One that is already loaded is returned as it is."""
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
    manifest = folder.read_manifest("model", FORMAT_VERSION, {1: from_version_1})
    try:
        return _from_manifest(manifest, ModelFiles(folder))
    except InputError:
        raise
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The model in {folder.url} is damaged ({error}); copy or train it again."
        ) from error


def _from_manifest(manifest: dict[str, Any], contents: ModelFiles) -> Model:
    parameters, poster = dict(manifest["parameters"]), None
    parameters["familiarity"] = FamiliarityParameters(**parameters.get("familiarity", {}))
    if parameters.get("decoding"):
        parameters["decoding"] = _decoding(parameters["decoding"])
    if manifest["poster"]:
        from l1seg.model.poster_files import get_poster

        poster = get_poster(manifest["poster"], contents)
    evidence, cohesion = manifest["evidence"], contents.get_state(manifest["cohesion"])
    familiarity = contents.get_state(manifest["familiarity"])
    identifier = Identifier(
        evidence=EVIDENCE[evidence["name"]].load(contents.get_state(evidence["state"])),
        text_calibration=Calibration(**with_arrays(manifest["text_calibration"])),
        span_calibration=Calibration(**with_arrays(manifest["span_calibration"])),
        usual_strength=np.array(manifest["usual_strength"]),
        masked=parameters["mask_content"],
        familiarity=familiarity and Familiarity(**familiarity),
        ceilings=np.array(manifest["ceilings"]),
    )
    if identifier.span_calibration.bias.shape != (len(manifest["labels"]),):
        raise ValueError("its weights do not fit its labels")
    span_weights = {name: cohesion["span_weights"][name] for name in SPAN_FEATURES}
    return Model(
        labels=manifest["labels"],
        identifier=identifier,
        writers=WriterModel(span_weights, np.array(cohesion["cue_weights"])),
        decoding=_decoding(manifest["decoding"]),
        parameters=TrainingParameters(**parameters),
        notices=[Caveat(**notice) for notice in manifest["notices"]],
        penn=manifest["penn"],
        rankings=manifest["rankings"],
        poster=poster,
    )


def _decoding(stored: dict[str, Any]) -> DecodingParameters:
    return replace(DecodingParameters(**stored), change_rates=tuple(stored["change_rates"]))
