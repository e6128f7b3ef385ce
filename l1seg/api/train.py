"""`l1seg train`"""

import logging
from dataclasses import replace
from typing import Annotated

from pydantic import InstanceOf, PositiveInt

from l1seg.api.common import ColumnNames, Commas, Location, Scheduler, command, output_folder
from l1seg.errors import InputError
from l1seg.evidence.base import Evidence
from l1seg.evidence.families import families_for
from l1seg.evidence.poster import PosterSystem, general_texts
from l1seg.evidence.scoring import require_kenlm
from l1seg.io.lock import locked
from l1seg.io.reading import Inputs, Reader
from l1seg.model import storage
from l1seg.model.model import Model
from l1seg.model.parameters import TrainingParameters
from l1seg.model.training import Training
from l1seg.options import Classifier, SentenceMode, SmoothingMethod, TokenMode
from l1seg.pipelines import partitions
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import prepare
from l1seg.pipelines.tasks import task
from l1seg.text.settings import TagSettings

log = logging.getLogger(__name__)


@command
def train(
    inputs: Inputs,
    out: Location,
    *,
    mask_content: bool = False,
    evidence: str | InstanceOf[Evidence] = "ngrams",
    classifier: Classifier = "ngrams",
    families: Annotated[list[str] | None, Commas] = None,
    order: int | None = None,
    smoothing: SmoothingMethod = "kneser-ney",
    interpolate: bool | None = None,
    lowercase: bool = False,
    context: bool = False,
    general: Inputs = None,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> Model:
    """Learn the L1s of labelled texts, for `identify` and every method of `segment`.

    Parameters
    ----------
    inputs
        Paths, URLs, records or a DataFrame. Each text needs an `l1`, and should have an `author`
        and a `prompt`.
    out
        The folder to write. A model that is already there is replaced.
    mask_content
        Learn from function words, punctuation and tags alone.
    evidence
        What scores text for each L1: a registered name, or an unfitted `Evidence` of your own.
    classifier
        With "cross-entropy", `identify` uses the poster's system in place of the evidence.
    families, order, smoothing, interpolate, lowercase
        That system's language models. The default is "C,T,S4,P", of order 6 for characters and 3
        for the rest.
    context
        Give that system each text's prompt and proficiency too.
    general
        Texts for its general language model. By default that is of the training texts of every L1.
    {shared}

    Returns
    -------
    Model
        If it is not `calibrated`, its `notices` say why.

    Examples
    --------
    >>> model = l1seg.train("essays.csv", "model")
    >>> model.labels
    ['Chinese', 'Korean', 'Spanish']
    """
    chosen = families_for(families, order, smoothing, interpolate, lowercase)
    if classifier == "ngrams" and (context or general is not None or chosen != families_for()):
        raise InputError("Language-model options need --classifier cross-entropy; add it.")
    if classifier == "cross-entropy":
        require_kenlm()
    unfitted, parameters = Evidence.named(evidence), TrainingParameters(mask_content=mask_content)
    reader, settings = Reader(inputs, column, encoding), TagSettings(sentences, tokens, spacy_model)
    general_reader = None if general is None else Reader(general, encoding=encoding)
    readers = [reader, general_reader] if general_reader else [reader]
    folder = output_folder(out, *readers)
    with locked(folder), Cluster(workers, scheduler, dashboard) as cluster:
        storage.claim(folder)
        prepare(cluster, *readers, effort=10)
        corpus = partitions.load(cluster, reader, settings)
        training, poster = Training(corpus.catalogue, corpus.take, task, parameters, unfitted), None
        if classifier == "cross-entropy":
            described = corpus.catalogue.described if context else None
            texts = None
            if general_reader:
                loaded = partitions.load_unlabelled(cluster, general_reader, settings)
                texts = general_texts(task, loaded.partitions, mask_content)
            poster = PosterSystem.fit(training.passages(), chosen, described, task, texts)
        model, poster = cluster.compute([training.model, poster], "Training")
        model = replace(model, poster=poster)
        storage.save(model, folder, corpus.unread)
    for notice in model.notices:
        log.warning("%s", notice.message)
    return model
