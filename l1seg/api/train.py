"""`l1seg train`"""

import logging
from dataclasses import replace
from typing import Annotated, Unpack

from l1seg.api.common import (
    Commas,
    Common,
    Location,
    command,
    output_folder,
    reader_for,
    runner_for,
    settings_for,
)
from l1seg.errors import InputError
from l1seg.evidence.families import families_for
from l1seg.evidence.poster import PosterSystem
from l1seg.io.reading import Inputs
from l1seg.model import storage, training
from l1seg.model.model import Model
from l1seg.options import Classifier, SmoothingMethod
from l1seg.parallel import Later
from l1seg.pipelines.documents import prepare
from l1seg.pipelines.loading import load
from l1seg.text import english

log = logging.getLogger(__name__)


@command
def train(
    inputs: Inputs,
    out: Location,
    *,
    mask_content: bool = False,
    classifier: Classifier = "ngrams",
    families: Annotated[list[str] | None, Commas] = None,
    order: int | None = None,
    smoothing: SmoothingMethod = "kneser-ney",
    interpolate: bool | None = None,
    lowercase: bool = False,
    context: bool = False,
    **common: Unpack[Common],
) -> Model:
    """Learn the L1s of labelled texts, for `identify` and every method of `segment`.

    `classifier="cross-entropy"` makes `identify` use the poster's system. The options after it
    set up that system's language models; `context` adds prompt and proficiency.
    """
    chosen = families_for(families, order, smoothing, interpolate, lowercase)
    if classifier == "ngrams" and (context or chosen != families_for()):
        raise InputError("Language-model options need --classifier cross-entropy; add it.")
    reader, settings = reader_for(inputs, common), settings_for(common)
    folder = output_folder(out, reader)
    storage.claim(folder)
    with runner_for(common) as runner:
        prepare(runner, reader, effort=20)
        catalogue, texts, _, unread = load(runner, reader, settings)
        texts = Later(english.mask_content, texts) if mask_content else texts
        passages = Later(training.passages_of, catalogue, texts)
        model = replace(training.train(catalogue, passages, runner), masked=mask_content)
        if classifier == "cross-entropy":
            described = catalogue.described if context else None
            model = replace(model, poster=PosterSystem.fit(passages, chosen, described, runner))
    if not model.calibrated:
        log.warning("An L1 has under three writers, so confidences are marked as uncalibrated.")
    storage.save(model, folder, unread)
    return model
