"""Fit the linear probe on the encoder's style vectors: python -m recipes.style_probe DATA"""

import json
import random
import re
import sys
from functools import cache
from pathlib import Path

import numpy as np

from l1seg.evidence.encoder import ShippedEncoder
from l1seg.patchwriting.style import PROBE_FILE, Probe
from l1seg.text.typography import fold
from recipes.style_corpora import CORPORA, training_texts

WORD_OR_MARK = re.compile(r"[^\W_]+|\S")
_SENTENCE_END = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["”]))\s+(?=[A-Z“"])|\n\s*\n""")
_SENTENCES_FOR_PROBE = 5000  # from each corpus
_RIDGE = 0.03
_FULL_WEIGHT_WORDS = 30


def sentences_of(data, corpus):
    """Random sentences of prose from a corpus, up to its size."""
    found = {
        " ".join(map(fold, sentence.split()))
        for row in training_texts(data, corpus)
        for sentence in _SENTENCE_END.split(row["text"])
    }
    sentences = list(filter(_is_prose, sorted(found)))
    random.Random(0).shuffle(sentences)
    totals = np.cumsum([len(WORD_OR_MARK.findall(sentence)) for sentence in sentences])
    return sentences[: np.searchsorted(totals, 1000 * CORPORA[corpus].encoder_size)]


def _is_prose(sentence):
    size = len(WORD_OR_MARK.findall(sentence))
    return 6 <= size <= 60 and 2 * len(re.findall(r"\b[a-z]{2,}\b", sentence)) >= size


def fit(sentences, vectors):
    """Ridge regression towards -1 for a learner's sentence and 1 for a published one.

    Both arguments are by corpus. The two labels weigh the same, and within a label each corpus
    has its own weight, however many sentences stand for it.
    """
    weights, targets = [], []
    for name, own in sentences.items():
        corpus = CORPORA[name]
        alike = sum(CORPORA[n].probe_weight for n in sentences if CORPORA[n].label == corpus.label)
        lengths = np.array([min(len(each.split()), _FULL_WEIGHT_WORDS) for each in own])
        weights.append(lengths / lengths.sum() * corpus.probe_weight / alike / 2)
        targets.append(np.full(len(own), 1.0 if corpus.label == "published" else -1.0))
    weights, targets = np.concatenate(weights), np.concatenate(targets)
    rows = np.concatenate([vectors[name] for name in sentences])
    mean = weights @ rows
    weighted = (rows - mean).T * weights
    penalty = _RIDGE * np.diag(rows.var(axis=0))
    direction = np.linalg.solve(weighted @ (rows - mean) + penalty, weighted @ targets)
    return Probe(direction.round(6).tolist(), round(float(-mean @ direction), 6))


@cache
def _encoded(data, corpus):
    sentences = sentences_of(data, corpus)[:_SENTENCES_FOR_PROBE]
    return sentences, np.array([ShippedEncoder().style_vector(each.split()) for each in sentences])


def fit_to_encoder(data, without=()):
    """The probe of the shipped encoder, fitted to all the corpora but those named."""
    encoded = {name: _encoded(data, name) for name in CORPORA if name not in without}
    sentences = {name: own for name, (own, _) in encoded.items()}
    return fit(sentences, {name: vectors for name, (_, vectors) in encoded.items()})


def main(data):
    PROBE_FILE.write_text(json.dumps(fit_to_encoder(data)._asdict()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
