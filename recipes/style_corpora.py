"""The text that the two style models learn from.

A third of each corpus is held out (see `is_held_out`), so that the shipped models can be measured.
"""

import gzip
import json
import random
import re
import zlib
from typing import NamedTuple


class Corpus(NamedTuple):
    """The sizes are in thousands of tokens."""

    label: str
    ngram_size: int
    encoder_size: int
    probe_weight: int  # its share among the corpora of its label
    is_commercial: bool  # whether its licence allows commercial use


# Informal web text stands on the learners' side, so that fluent personal writing is not taken for
# published prose.
CORPORA = {
    "ellipse": Corpus("learner", 350, 230, 230, False),
    "use": Corpus("learner", 450, 230, 230, False),
    "realec": Corpus("learner", 250, 170, 170, True),
    "cefr-asag": Corpus("learner", 70, 70, 70, False),
    "ewt answers|reviews": Corpus("learner", 80, 50, 50, True),
    "onestop": Corpus("published", 90, 90, 250, True),
    "micusp": Corpus("published", 300, 330, 330, False),
    "europarl": Corpus("published", 110, 100, 100, True),
    "ewt weblog|newsgroup": Corpus("published", 60, 60, 60, True),
    "novels": Corpus("published", 30, 30, 30, True),
}
NON_COMMERCIAL = [name for name, corpus in CORPORA.items() if not corpus.is_commercial]


def is_held_out(corpus, record):
    """By prompt for ELLIPSE, and by writer or article elsewhere."""
    key = record["prompt"] if corpus == "ellipse" else record.get("author") or record["id"]
    return zlib.crc32(key.encode()) % 3 == 0


def training_texts(data, corpus):
    """The records that may be trained on, in a fixed random order."""
    if corpus == "novels":
        novels = [path.read_text("utf-8") for path in sorted((data / corpus).glob("*.txt"))]
        rows = _in_runs([part for novel in novels for part in novel.split("\n\n")], 6)
    elif corpus.startswith("ewt"):
        treebank = gzip.decompress((data / "treebanks/ewt-train.conllu.gz").read_bytes()).decode()
        genres = corpus.split()[1]
        sentence = rf"# sent_id = (?:{genres}).*\n(?:# newpar.*\n)?# text = (.*)"
        rows = _in_runs(re.findall(sentence, treebank), 20)
    else:
        with gzip.open(data / f"{corpus}.jsonl.gz") as lines:
            rows = [row for row in map(json.loads, lines) if not is_held_out(corpus, row)]
    if CORPORA[corpus].label == "published":
        rows = [row for row in rows if row.get("l1") in (None, "English")]
    random.Random(0).shuffle(rows)
    return rows


def _in_runs(parts, count):
    starts = range(0, len(parts), count)
    return [{"id": str(at), "text": " ".join(parts[at : at + count])} for at in starts]
