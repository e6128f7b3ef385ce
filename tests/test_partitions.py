"""A partitioned corpus gives the same texts however it is cut, and wherever its tasks run."""

from pathlib import Path

import numpy as np
import pytest

from l1seg.io.reading import Reader
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.partitions import Packed, load
from l1seg.text.settings import TagSettings
from recipes.example import essays
from tests.helpers import texts_of


def tokens_of(texts):
    return [
        (texts.types[token], texts.tag_names[tag], start, end)
        for token, tag, start, end in zip(
            texts.tokens, texts.tags, texts.starts, texts.ends, strict=True
        )
    ]


@pytest.mark.parametrize("workers", [None, 1])
def test_any_rows_come_out_as_if_tagged_alone(workers):
    records = essays(per_cell=90)
    records.insert(5, {"text": "A text that has no label, and so is left out."})
    labelled = [record for record in records if "l1" in record]
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(labelled))[:200]
    with Cluster(workers) as cluster:
        corpus = load(cluster, Reader(records), TagSettings())
        regrouped = corpus.regrouped(rng.integers(7, size=len(labelled)))
        plain, shuffled = cluster.compute([corpus.take(rows), regrouped.take(rows)], "")
    assert (len(corpus.sources), len(regrouped.sources)) == (2, 7)
    assert tokens_of(plain) == tokens_of(texts_of(*(labelled[row]["text"] for row in rows)))
    assert plain.digest("") == shuffled.digest("")


def test_a_packed_file_is_unreadable_without_the_run(tmp_path):
    texts = texts_of("Unmistakable words.")
    assert tokens_of(Packed(texts, str(tmp_path)).texts()) == tokens_of(texts)
    (file,) = Path(tmp_path).iterdir()
    assert b"Unmistakable" not in file.read_bytes()
    assert not file.read_bytes().startswith(b"\x28\xb5\x2f\xfd")  # nor is it merely compressed
