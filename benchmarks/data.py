"""The measuring corpora, and larger ones made from their sentences."""

import gzip
import itertools
import json
import random
import re
from pathlib import Path

TOEFL11 = 12_100  # essays


def records(data, name):
    with gzip.open(Path(data) / f"{name}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def sentences(text):
    return [
        " ".join(each.split())
        for each in re.split(r"(?<=[.!?])\s+(?=[A-Z“\"])", text)
        if each.strip()
    ]


def write_jsonl(path, rows):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def recombined(data, count, words=350, seed=0):
    """TOEFL11-shaped records, for timing only: real vocabulary, with 11 labels and 8 prompts.

    Each text is a walk over the corpora's word pairs, so texts do not repeat each other.
    """
    rng, following = random.Random(seed), [{} for _ in range(11)]
    texts = [
        row["text"] for name in ("ellipse", "pelic", "europarl") for row in records(data, name)
    ]
    for number, text in enumerate(texts):
        tokens = text.split()
        for word, after in itertools.pairwise(tokens):
            following[number % 11].setdefault(word, []).append(after)
    for number in range(count):
        table, text = following[number % 11], ["The"]
        while len(text) < words:
            text.append(rng.choice(table.get(text[-1]) or ["The"]))
        split = "test" if number % 121 >= 110 else "train"
        labels = {"l1": f"L{number % 11:02}", "prompt": f"Q{number // 11 % 8}", "split": split}
        yield {"id": f"{seed}-{number}", "text": " ".join(text), **labels}
