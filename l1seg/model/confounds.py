"""Whether a corpus's labels go with its prompts or subjects, so that a model may learn those."""

import numpy as np
from scipy.sparse import csr_array

from l1seg.arrays import Array, row_of
from l1seg.evidence.passages import Passages
from l1seg.model.catalogue import Catalogue
from l1seg.model.model import Caveat
from l1seg.text.english import is_grammar

_BY_PROMPT, _BY_SUBJECT = 0.6, 0.85  # of the way from chance to always
_FEWEST = 10  # texts of a label, for either check to say anything
_MOST_COMPARED = 1500
_CONSEQUENCE = (
    "so the model may have learnt that and not L1, and its confidences are marked as uncalibrated. "
    "Use texts of every L1 on the same prompts, from one source."
)


def has_shared_prompts(catalogue: Catalogue) -> bool:
    """Whether the corpus names prompts, and most texts share theirs with another writer."""
    return catalogue.prompts.max() > 0 and np.isfinite(_own_label_shares(catalogue)).mean() > 0.5


def confounded_by_prompt(catalogue: Catalogue) -> Caveat | None:
    """A caveat if some label's prompts were mostly answered by writers with that label alone."""
    shares = _own_label_shares(catalogue)
    if named := _predictable(catalogue.labels, catalogue.classes, shares, _BY_PROMPT):
        cause = f"L1 is confounded with prompt: few others answered the prompts of {named}"
        return Caveat("confounded", f"{cause}, {_CONSEQUENCE}")
    return None


def confounded_by_subject(labels: list[str], passages: Passages) -> Caveat | None:
    """A caveat if the other author whose nouns are most like a passage's nearly always shares its
    label. This finds a confounded source or prompt in a corpus that names neither.
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(passages))[:_MOST_COMPARED])
    texts, classes, authors = (
        passages.texts.take(rows),
        passages.classes[rows],
        passages.authors[rows],
    )
    is_noun = texts.has_tag({"NN", "NNS"}.__contains__) & ~is_grammar(texts)
    places = row_of(texts.token_bounds)[is_noun], texts.word_ids[is_noun]
    held = csr_array((np.ones(is_noun.sum()), places), (len(texts), len(texts.words))).sign()
    weighted = csr_array(held * np.log(len(texts) / np.maximum(held.sum(axis=0), 1)))
    products = (weighted @ weighted.T).toarray()
    similarity = products / np.sqrt(np.maximum(products.diagonal(), 1e-9))
    similarity[authors[:, None] == authors] = 0
    nearest = similarity.argmax(axis=1)
    agrees = np.where(similarity.max(axis=1) > 0, classes[nearest] == classes, np.nan)
    chance = np.bincount(classes) / len(classes)
    if named := _predictable(labels, classes, agrees, _BY_SUBJECT, chance):
        cause = f"L1 is confounded with prompt or source: the subject alone gives away {named}"
        return Caveat("confounded", f"{cause}, {_CONSEQUENCE}")
    return None


def _own_label_shares(catalogue: Catalogue) -> Array:
    """For each text, its label's share of the other writers on its prompt; NaN if there are none.

    Labels are weighted as if they were equally common.
    """
    described = np.stack([catalogue.prompts, catalogue.classes, catalogue.authors])
    prompts, classes, _ = np.unique(described, axis=1)
    writers = np.zeros((prompts.max() + 1, len(catalogue.labels)))
    np.add.at(writers, (prompts, classes), 1)
    weights = 1 / writers.sum(axis=0)
    own = (writers[catalogue.prompts, catalogue.classes] - 1) * weights[catalogue.classes]
    everyone = (writers @ weights)[catalogue.prompts] - weights[catalogue.classes]
    has_others = writers.sum(axis=1)[catalogue.prompts] > 1
    return np.divide(own, everyone, out=np.full(len(own), np.nan), where=has_others)


def _predictable(
    labels: list[str], classes: Array, hits: Array, limit: float, chance: Array | None = None
) -> str:
    """The labels whose mean of `hits` lies over `limit` of the way from chance to 1."""
    named = []
    for label, name in enumerate(labels):
        own = hits[(classes == label) & np.isfinite(hits)]
        by_chance = 1 / len(labels) if chance is None else chance[label]
        if len(own) >= _FEWEST and own.mean() - by_chance > limit * (1 - by_chance):
            named.append(name)
    return ", ".join(named)
