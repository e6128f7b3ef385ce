"""Whether a text is like the training texts at all, which decides "none of these".

A token's novelty is how many of its word and its grammar trigram the training corpus does not
know. A stretch's mean novelty is compared with that of training passages, each measured against
the corpus less its own author and prompt. This needs no outside text, and no kind of evidence.
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array, bounds_of, row_of, row_sums
from l1seg.evidence.features import VIEWS, Features, Template
from l1seg.evidence.passages import Passages
from l1seg.evidence.vocabulary import Vocabulary
from l1seg.text.texts import Texts

_WORDS, _GRAMMAR = VIEWS["words"][0], VIEWS["grammar"][2]
_FEWEST_USERS = 2  # of an n-gram, for it to be known
_BURSTINESS = 1.35  # a novel word tends to recur in its passage, so sentences are not independent
# Texts differ at least this much, even where a corpus is too uniform to show it.
_LEAST_BETWEEN, _LEAST_WITHIN = 0.01**2, 0.05


@dataclass(frozen=True)
class FamiliarityParameters:
    """How wary a model is of unfamiliar text."""

    answered: float = 0.96  # the share of training passages that count as familiar
    least_threshold: float = 1.8  # standard deviations, in case those passages are few
    most_doubt: float = 0.24  # the share of confidence that the least familiar text is denied


@dataclass(frozen=True)
class Familiarity:
    """The training corpus's n-grams, and how novel its own passages are."""

    known: Array  # hashes
    mean: float  # novelty per token
    between: float  # its variance among texts, however long
    within: float  # its further variance in a text of one token
    threshold: float  # in standard deviations; above it, a text is unfamiliar
    most_doubt: float
    by_words: bool = True  # false if only grammar counts

    @classmethod
    def fit(
        cls, passages: Passages, parameters: FamiliarityParameters, by_words: bool = True
    ) -> "Familiarity":
        """Learn from a sample of the training corpus.

        A corpus on one prompt cannot show how many new words another prompt brings, so it is fitted
        without `by_words`.
        """
        texts, features = passages.texts, Features(passages.texts)
        left_out = [_leave_out(features.hashed(each), passages) for each in _templates(by_words)]
        by_token = np.sum([is_novel for _, is_novel in left_out], axis=0)
        by_sentence, tokens = row_sums(by_token, texts.sentence_bounds), np.diff(texts.token_bounds)
        novelty = row_sums(by_sentence, texts.text_bounds) / tokens

        # An analysis of variance: first of sentences within their passages, then of passages.
        expected = novelty[row_of(texts.text_bounds)] * texts.sentence_lengths
        squares = np.sum((by_sentence - expected) ** 2 / texts.sentence_lengths)
        freedom = max(len(expected) - len(texts), 1)
        within = max(float(_BURSTINESS * squares / freedom), _LEAST_WITHIN)
        # A label such as "published" may be more varied than the others, and still be familiar.
        classes = passages.classes
        label_means = np.bincount(classes, novelty) / np.bincount(classes)
        deviations = novelty - label_means[classes]
        errors = deviations.std() / np.sqrt(np.bincount(classes))
        mean = max(novelty.mean(), np.max(label_means - 2 * errors))
        between = max(float(np.mean(deviations**2 - within / tokens)), _LEAST_BETWEEN)
        scores = deviations / np.sqrt(between + within / tokens)
        threshold = max(float(np.quantile(scores, parameters.answered)), parameters.least_threshold)
        hashes = np.unique(np.concatenate([known for known, _ in left_out]))
        return cls(hashes, float(mean), between, within, threshold, parameters.most_doubt, by_words)

    def novelty_totals(self, texts: Texts) -> Array:
        """The total novelty of the tokens before each sentence, shape (sentences + 1,)."""
        hashes = map(Features(texts).hashed, _templates(self.by_words))
        novel = sum(self._vocabulary.find(each) < 0 for each in hashes)
        return bounds_of(row_sums(np.asarray(novel), texts.sentence_bounds))

    def spread(self, tokens: Array) -> Array:
        """The standard deviation of the mean novelty of familiar stretches of these sizes."""
        return np.sqrt(self.between + self.within / tokens)

    def z_scores(self, novelty: Array, tokens: Array) -> Array:
        """How far stretches with this total novelty lie above familiar ones of their size."""
        return (novelty / tokens - self.mean) / self.spread(tokens)

    def ceilings(self, z_scores: Array) -> Array:
        """The most confidence that stretches may get.

        An L1 that the model never met can look like one that it knows, and does so less often in
        the more familiar texts. So doubt rises with a stretch's rank among familiar ones.
        """
        ranks = np.array([NormalDist().cdf(z_score) for z_score in z_scores])
        return 1 - self.most_doubt * ranks

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.known)


def _templates(by_words: bool) -> list[Template]:
    return [_WORDS, _GRAMMAR] if by_words else [_GRAMMAR]


def _leave_out(hashes: Array, passages: Passages) -> tuple[Array, Array]:
    """The known n-grams among `hashes`, and whether each of `hashes` is novel to its passage.

    To a passage, those are novel that too few passages by other authors on other prompts hold.
    """
    encoded = pa.array(hashes).dictionary_encode()
    distinct, width = encoded.dictionary.to_numpy(), len(encoded.dictionary)
    pairs = row_of(passages.texts.token_bounds) * width + encoded.indices.to_numpy()
    pairs, pair_of = np.unique(pairs, return_inverse=True)
    passage, gram = np.divmod(pairs, width)

    def holders(groups: Array) -> Array:
        """For each pair, how many passages of its passage's group hold its n-gram."""
        keys = pa.array(groups[passage] * width + gram).dictionary_encode().indices.to_numpy()
        return np.bincount(keys)[keys]

    authors, prompts = passages.authors.astype(np.int64), passages.prompts.astype(np.int64)
    if np.bincount(prompts).max() > len(prompts) * 0.7:  # leaving it out would leave too little
        prompts = authors
    both = np.unique(authors * (prompts.max() + 1) + prompts, return_inverse=True)[1]
    others = np.bincount(gram)[gram] - holders(authors) - holders(prompts) + holders(both)
    writers = np.bincount(gram, 1 / holders(passages.writers)).round()
    is_novel = (others < _FEWEST_USERS) | (writers[gram] <= _FEWEST_USERS)
    return distinct[writers >= _FEWEST_USERS], is_novel[pair_of]
