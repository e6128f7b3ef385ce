"""Train the shipped learner/published model: python -m recipes.style DATA

A third of each corpus is held out (see `is_held_out`), so that the shipped model can be measured.
"""

import gzip
import re
import sys
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
from l1seg.pipelines.runner import Runner

from l1seg.arrays import bounds_of, row_of, take_rows
from l1seg.evidence.linear import NgramEvidence
from l1seg.evidence.passages import passage_bounds
from l1seg.evidence.ridge import NgramParameters
from l1seg.io.folder import Folder
from l1seg.io.reading import Reader
from l1seg.model import storage
from l1seg.model.catalogue import Catalogue
from l1seg.model.parameters import TrainingParameters
from l1seg.model.training import train
from l1seg.pipelines.documents import tagged
from l1seg.segmenters.hypotheses import DecodingParameters
from l1seg.text.settings import TagSettings
from l1seg.text.texts import Texts

PASSAGE_TOKENS, PIECE_TOKENS, NGRAMS_PER_VIEW = 500, 70, 45_000
# Corpus: label and the most tokens taken. Informal web text stands on the learners' side so that
# fluent personal writing is not taken for published prose.
SOURCES = {
    "ellipse": ("learner", 900_000),
    "ewt answers|reviews": ("learner", 100_000),
    "onestop": ("published", 100_000),
    "ewt weblog": ("published", 50_000),
    "micusp": ("published", 200_000),
    "europarl": ("published", 110_000),
    "novels": ("published", 30_000),
}


def is_held_out(corpus, record):
    """By prompt for ELLIPSE, and by writer or article elsewhere."""
    key = record["prompt"] if corpus == "ellipse" else record.get("author") or record["id"]
    return (
        corpus in ("ellipse", "onestop", "micusp", "europarl") and zlib.crc32(key.encode()) % 3 == 0
    )


def inputs(data, corpus):
    if corpus == "novels":
        return data / corpus
    if not corpus.startswith("ewt"):
        return data / f"{corpus}.jsonl.gz"
    treebank = gzip.decompress((data / "treebanks/ewt-train.conllu.gz").read_bytes()).decode()
    found = re.findall(rf"# sent_id = (?:{corpus[4:]}).*\n(?:# newpar.*\n)?# text = (.*)", treebank)
    return [{"text": " ".join(found[at : at + 20])} for at in range(0, len(found), 20)]


def main(data):
    rng, tables, budgets = np.random.default_rng(0), [], []
    with Runner(workers=2) as runner:
        for corpus, (label, budget) in SOURCES.items():
            batches = Reader(inputs(data, corpus)).batches()
            table = pa.concat_tables(runner.map(tagged, batches, TagSettings(), title="Tagging"))
            kept = [
                not is_held_out(corpus, row)
                and (corpus == "novels" or row["l1"] in (None, "English"))
                for row in table.select(["id", "l1", "prompt", "author"]).to_pylist()
            ]
            tables.append(table.filter(kept))
            budgets.append((corpus, label, budget))
        rows = pa.concat_tables(tables).select(["id", "prompt", "author"]).to_pylist()
        texts = Texts.from_table(pa.concat_tables(tables))
        # Borrowed passages are short, so the segmenter must meet short spans as well as essays.
        short = passage_bounds(texts, 100)
        short = short[(np.searchsorted(texts.text_bounds, short) + short // 200) % 2 == 0]
        bounds = np.union1d(passage_bounds(texts, PASSAGE_TOKENS), short)
        owners = row_of(texts.text_bounds)[bounds[:-1]]
        corpus_of = row_of(bounds_of([len(table) for table in tables]))[owners]
        chosen, described = [], {"l1": [], "prompt": [], "author": []}
        for number, (corpus, label, budget) in enumerate(budgets):
            passages = rng.permutation(np.flatnonzero(corpus_of == number))
            sizes = np.diff(texts.sentence_bounds[bounds])[passages]
            for passage in passages[np.cumsum(sizes) <= budget]:
                row = rows[owners[passage]]
                chosen.append(passage)
                described["l1"].append(label)
                described["prompt"].append(f"{corpus} {row['prompt']}")
                described["author"].append(f"{corpus} {row['author'] or row['id']}")
        texts = texts.compose(*take_rows(bounds, np.array(chosen)))
        catalogue = Catalogue.of(described, texts.sentence_counts)
        # Most learners write more fluently than ELLIPSE's pupils, so lean towards "learner".
        parameters = TrainingParameters(
            ranked=False,
            label_log_odds={"learner": 1.4},
            decoding=DecodingParameters(-0.8, 1.0),
            claim_calibration=False,
        )
        evidence = NgramEvidence(NgramParameters(NGRAMS_PER_VIEW, PIECE_TOKENS))
        model = train(catalogue, texts.take, parameters=parameters, evidence=evidence)
    folder = Folder(storage.BUILT_IN)
    storage.claim(folder)
    storage.save(model, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
