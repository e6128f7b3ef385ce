"""The shipped encoder: its word pieces, its vectors, and that they depend on nothing else."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from l1seg.evidence.encoder import SHIPPED, ShippedEncoder, static_vector, word_pieces

VOCABULARY = (SHIPPED / "vocabulary.txt").read_text(encoding="utf-8").split()


def cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("Embeddings", "em ##bed ##ding ##s"),
        ("don’t", "don ' t"),
        ("Café", "cafe"),
        ("ﬁеld", "field"),  # a ligature and a Cyrillic letter
        ("\u200b", "[UNK]"),
        ("😀", "[UNK]"),
        ("a" * 10_000, "[UNK]"),
    ],
    ids=range(7),
)
def test_words_are_cut_as_bert_cuts_them(word, pieces):
    assert [VOCABULARY[piece] for piece in word_pieces(word)] == pieces.split()


def test_a_vector_follows_the_sense_of_its_word():
    def bank(sentence):
        words = sentence.split()
        return ShippedEncoder().encode(words)[words.index("bank")]

    money, loan = bank("she paid the cheque into her bank"), bank("the bank refused him a loan")
    river = bank("reeds grew on the muddy bank of the river")
    assert cosine(money, loan) > cosine(money, river)


def test_static_vectors_know_synonyms():
    assert static_vector("scientists") @ static_vector("researchers") > 0.5
    assert static_vector("scientists") @ static_vector("meadows") < 0.2


def test_a_sentence_longer_than_the_window_is_encoded_whole():
    vectors = ShippedEncoder().encode(["unpronounceably"] * 200)
    assert vectors.shape == (200, 384) and np.isfinite(vectors).all()


def test_a_result_depends_neither_on_other_sentences_nor_on_threads():
    rng, encoder = np.random.default_rng(0), ShippedEncoder()
    sentences = [list(rng.choice(VOCABULARY[2000:9000], rng.integers(1, 40))) for _ in range(20)]
    in_order = [encoder.encode(sentence) for sentence in sentences]
    with ThreadPoolExecutor(4) as threads:
        backwards = list(threads.map(encoder.encode, sentences[::-1]))
    assert all(map(np.array_equal, in_order, backwards[::-1]))


def test_the_runtime_is_loaded_late_and_with_its_telemetry_off():
    program = """
import os, sys
from l1seg.evidence.encoder import ShippedEncoder
def on_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(on_import)
ShippedEncoder().encode(["word"])
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    run = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert set(run.stdout.split()) == {b"1"}, run.stderr


def test_the_shipped_files_stay_under_30_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 30e6
