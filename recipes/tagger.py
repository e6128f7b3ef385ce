"""Train the shipped spaCy pipeline: python -m recipes.tagger DATA

DATA holds `treebanks/`, `novels/`, `europarl.jsonl.gz` and `onestop.jsonl.gz`.
The teacher, en_core_web_sm, must be installed.
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import spacy
from scipy.sparse import csr_array
from scipy.special import expit, softmax
from spacy.tokens import Doc
from thinc.api import Adam, Linear, Relu, chain, expand_window, fix_random_seed

from l1seg.arrays import bounds_of, encode, row_of, take_rows
from l1seg.text.tokens import PIPELINE, split_chunk, tokenize
from l1seg.text.typography import fold
from l1seg.text.window_tagger import IDENTITY_FEATURES, REACH, ROWS, WindowTagger, feature_rows

WIDTH, HIDDEN, EPOCHS, BATCH = 64, 128, 14, 2048
SILVER_SHARE = 0.3  # of the teacher's sentences, drawn anew each epoch
NO_TAG = {"GW", "X", "XX", '"', "_SP"}


def read_treebank(path, keep_conventions=False):
    """Sentences as lists of (word, tag)."""
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line.split("\t")[0].isdigit()]
        # ESLSpok tags the preposition "to" as TO; EWT and the teacher have IN.
        yield [
            (row[1], "IN" if row[3:5] == ["ADP", "TO"] and not keep_conventions else row[4])
            for row in rows
        ]


def distil(data):
    """The teacher's sentences and tags, over our tokens."""

    def records(name):
        return [json.loads(line)["text"] for line in gzip.open(data / f"{name}.jsonl.gz")]

    texts = records("onestop") + records("europarl")[::2]
    for novel in sorted(data.glob("novels/*.txt")):
        lines = novel.read_text("utf-8-sig").splitlines()
        texts += [" ".join(lines[start : start + 60]) for start in range(0, len(lines), 60)]
    tokens = tokenize(texts, split_chunk)
    teacher = spacy.load("en_core_web_sm", exclude=["parser", "ner", "lemmatizer"])
    teacher.enable_pipe("senter")
    docs = (
        Doc(teacher.vocab, [tokens.words[i] for i in ids])
        for ids in np.split(tokens.ids, tokens.bounds[1:-1])
    )
    return [
        [(token.text, token.tag_) for token in sentence]
        for doc in teacher.pipe(docs, batch_size=16)
        for sentence in list(doc.sents)
    ]


class Examples:
    """Tagged sentences as arrays, served in the ways learners type them."""

    def __init__(self, sentences, labels):
        words, self.ids = encode(fold(word) for sentence in sentences for word, _ in sentence)
        index = {label: i for i, label in enumerate(labels)}
        self.tags = np.array([index.get(tag, -1) for sentence in sentences for _, tag in sentence])
        self.bounds = bounds_of([len(sentence) for sentence in sentences])
        self.rows = np.array([feature_rows(word) for word in words])
        self.lower_rows = np.array([feature_rows(word.lower()) for word in words])
        self.is_stop = np.array([word in (".", "?", "!") for word in words])
        self.counts = np.bincount(self.ids)

    def epoch(self, sentences, rng):
        """Feature rows, tags and sentence starts for the sentences in random order."""
        positions, bounds = take_rows(self.bounds, rng.permutation(sentences))
        ids, tags, sentence = self.ids[positions], self.tags[positions], row_of(bounds)
        habit = rng.random(len(bounds))[sentence // 5]
        rows = np.where((habit < 0.15)[:, None], self.lower_rows[ids], self.rows[ids])
        unknown = rng.random(len(ids)) < 1 / (1.5 + self.counts[ids])
        rows[unknown, :IDENTITY_FEATURES] = rng.integers(ROWS, size=(unknown.sum(), 2))
        kept = ~(self.is_stop[ids] & (habit > 0.05) & (habit < 0.22))
        rows, tags = rows[kept], tags[kept]
        starts = np.diff(sentence[kept], prepend=-1) > 0
        edges = np.repeat(np.flatnonzero(starts & (rng.random(len(starts)) < 0.1)), REACH)
        return (
            np.insert(rows, edges, feature_rows(""), axis=0),
            np.insert(tags, edges, -1),
            np.insert(starts, edges, False),
        )


def bag_matrix(rows):
    """Feature rows (n, features) as a matrix (n, ROWS) that sums their embeddings."""
    bounds = np.arange(0, rows.size + 1, rows.shape[1])
    return csr_array((np.ones(rows.size, np.float32), rows.ravel(), bounds), (len(rows), ROWS))


def train(gold, silver):
    fix_random_seed(0)
    rng = np.random.default_rng(0)
    labels = sorted({tag for sentence in gold for _, tag in sentence} - NO_TAG)
    examples = Examples(gold + silver, labels)
    embeddings = rng.normal(0, 0.03, (ROWS, WIDTH)).astype(np.float32)
    window, output = Relu(HIDDEN), Linear(len(labels) + 1)
    network = chain(expand_window(REACH), window, output)
    network.initialize(X=embeddings[:8])
    optimizer = Adam(use_averages=False)
    for epoch in range(EPOCHS):
        share = SILVER_SHARE if epoch < EPOCHS - 2 else SILVER_SHARE / 4
        drawn = len(gold) + rng.choice(len(silver), int(share * len(silver)), replace=False)
        rows, tags, starts = examples.epoch(np.append(np.arange(len(gold)), drawn), rng)
        optimizer.learn_rate = 0.004 * (1 - epoch / EPOCHS)
        for first in range(0, len(rows), BATCH):
            batch = slice(first, first + BATCH)
            bags = bag_matrix(rows[batch])
            dropout = (rng.random((bags.shape[0], WIDTH), np.float32) > 0.15) / np.float32(0.85)
            scores, backward = network.begin_update((bags @ embeddings) * dropout)
            errors = np.column_stack([softmax(scores[:, :-1], axis=1), expit(scores[:, -1])])
            errors[np.arange(len(errors)), tags[batch]] -= 1
            errors[:, -1] -= starts[batch]
            errors[tags[batch] < 0] = 0
            gradient = bags.T @ (backward(errors / BATCH) * dropout)
            embeddings, _ = optimizer((0, "embeddings"), embeddings, gradient)
            network.finish_update(optimizer)
        print(f"epoch {epoch + 1}/{EPOCHS}", file=sys.stderr)
    return labels, {
        "embeddings": embeddings,
        "window": window.get_param("W").T.reshape(2 * REACH + 1, WIDTH, HIDDEN).copy(),
        "window_bias": window.get_param("b"),
        "output": output.get_param("W").T.copy(),
        "output_bias": output.get_param("b"),
    }


def main(data):
    gold = [*read_treebank(data / "treebanks/ewt-train.conllu.gz")]
    gold += 2 * [*read_treebank(data / "treebanks/eslspok-train.conllu.gz")]
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("l1seg_tagger")
    tagger.network = WindowTagger(*train(gold, distil(data)))
    nlp.meta.update(name="l1seg_tagger", version="1.0.0", license="CC BY-SA 4.0")
    nlp.to_disk(PIPELINE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
