"""Train the shipped learner/published n-gram model: python -m recipes.style DATA"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

from l1seg.arrays import row_of, take_rows
from l1seg.evidence.linear import NgramEvidence
from l1seg.evidence.passages import passage_bounds
from l1seg.evidence.ridge import NgramParameters
from l1seg.io.document import Document
from l1seg.io.folder import Folder
from l1seg.model import storage
from l1seg.model.catalogue import Catalogue
from l1seg.model.parameters import TrainingParameters
from l1seg.model.training import train
from l1seg.segmenters.hypotheses import DecodingParameters
from l1seg.text.settings import TagSettings
from l1seg.text.tagger import tag_documents
from l1seg.text.texts import Texts
from recipes.style_corpora import CORPORA, training_texts

LONG_TOKENS, SHORT_TOKENS = 500, 100
NGRAMS = NgramParameters(most_per_view=45_000, piece_tokens=70)
PARAMETERS = TrainingParameters(
    ranked=False,
    # To call a learner's own work published is the worse mistake.
    label_log_odds={"learner": 0.2},
    decoding=DecodingParameters(-0.8, 1.0),
    claim_calibration=False,
)


@cache
def passages_of(data, corpus):
    """Random passages of a corpus, up to its size, and the record that each comes from."""
    rows = training_texts(data, corpus)
    documents = [Document(row["id"], row["text"]) for row in rows]
    texts = Texts.from_table(tag_documents(documents, TagSettings()))
    # Borrowed passages are short, so the segmenter must meet short spans as well as essays.
    short = passage_bounds(texts, SHORT_TOKENS)
    in_every_other_stretch = (np.searchsorted(texts.text_bounds, short) + short // 200) % 2 == 0
    bounds = np.union1d(passage_bounds(texts, LONG_TOKENS), short[in_every_other_stretch])
    order = np.random.default_rng(0).permutation(len(bounds) - 1)
    sizes = np.diff(texts.sentence_bounds[bounds])[order]
    chosen = order[np.cumsum(sizes) <= 1000 * CORPORA[corpus].ngram_size]
    owners = row_of(texts.text_bounds)[bounds[chosen]]
    return texts.compose(*take_rows(bounds, chosen)), [rows[owner] for owner in owners]


def fit(data, without=()):
    """The model, trained on all the corpora but those named."""
    pieces, described = [], {"l1": [], "prompt": [], "author": []}
    for name in (name for name in CORPORA if name not in without):
        texts, rows = passages_of(data, name)
        pieces.append(texts)
        described["l1"] += [CORPORA[name].label] * len(rows)
        described["prompt"] += [f"{name} {row.get('prompt') or row['id']}" for row in rows]
        described["author"] += [f"{name} {row.get('author') or row['id']}" for row in rows]
    texts = Texts.join(pieces)
    catalogue = Catalogue.of(described, texts.sentence_counts)
    return train(catalogue, texts.take, parameters=PARAMETERS, evidence=NgramEvidence(NGRAMS))


if __name__ == "__main__":
    model, folder = fit(Path(sys.argv[1])), Folder(storage.BUILT_IN)
    storage.claim(folder)
    storage.save(model, folder)
