"""The studies' and the scan's accuracy: python -m benchmarks.accuracy DATA

Reports go to out/accuracy. Name parts after DATA to run only those: tagger, pelic, paper,
poster, native, twenty, scan, rewording.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc

import l1seg
from benchmarks import patchwriting, rewording
from benchmarks.data import records
from l1seg.report.result_tables import for_reading
from l1seg.text.tagger import PIPELINE
from recipes.tagger import read_treebank

OUT = Path("out/accuracy")
GOALS = {"Accuracy": 0.84, "Sentences right": 0.85, "Pk": 0.17}


def tagger(data):
    for name in (PIPELINE, "en_core_web_sm"):
        nlp, scores = spacy.load(name, exclude=["parser", "ner", "lemmatizer"]), {}
        for treebank in ("ewt", "gum", "eslspok"):
            gold = list(read_treebank(data / f"treebanks/{treebank}-dev.conllu.gz", True))
            docs = nlp.pipe(Doc(nlp.vocab, [word for word, _ in sentence]) for sentence in gold)
            found = np.array([token.tag_ for doc in docs for token in doc])
            scores[treebank] = np.mean(found == [tag for sentence in gold for _, tag in sentence])
        scores["mean"] = np.mean(list(scores.values()))
        print(Path(name).name, *(f"{key} {score:.1%}" for key, score in scores.items()))


def study(name, corpus, **options):
    """Run an experiment afresh and print its tables as Markdown."""
    shutil.rmtree(OUT / name, ignore_errors=True)  # or it would resume what older code made
    tables = l1seg.experiment(corpus, OUT / name, **options).tables
    for title, frame in tables.items():
        columns, rows = for_reading(frame)
        lines = ("| " + " | ".join(row) + " |" for row in [columns, *rows])
        print(f"\n{name}: {title}", *lines, sep="\n", flush=True)
    return tables


def pelic(data):
    """The default model, and how many writers its learning curves say the goals would take."""
    tables = study("pelic", data / "pelic.jsonl.gz", studies="auto,identify,curves")
    for row in tables["curves_trend"].to_dict("records"):
        measure, goal = row["Measure"], GOALS[row["Measure"]]
        share_to_leave = goal / row["Now"] if measure == "Pk" else (1 - goal) / (1 - row["Now"])
        left = np.array([row[f"Error left by a doubling{end}"] for end in ("", " low", " high")])
        doublings = np.where(left < 1, np.log(share_to_leave) / np.log(left), np.inf)
        writers, low, high = row["Writers"] * 2**doublings
        print(f"{measure} {goal} would take {writers:,.0f} writers ({low:,.0f} to {high:,.0f})")


def paper(data):
    study("paper", data / "pelic.jsonl.gz", studies="paper,footnotes")


def poster(data):
    """Orders above 6, which not every KenLM loads, would double the time and change no headline."""
    study("poster", data / "pelic.jsonl.gz", studies="poster", max_order=6)


def native(data):
    """Europarl's native speakers against all the others."""
    options = {"studies": "auto,identify", "native": "English", "composites": "trimmed"}
    study("native", data / "europarl.jsonl.gz", **options)


def twenty(data):
    """All of Europarl's L1s, with a tenth of the native speeches."""
    speeches = enumerate(records(data, "europarl"))
    study(
        "twenty",
        [row for at, row in speeches if row["l1"] != "English" or at % 10 == 0],
        studies="identify",
    )


PARTS = {
    "tagger": tagger,
    "pelic": pelic,
    "paper": paper,
    "poster": poster,
    "native": native,
    "twenty": twenty,
    "scan": patchwriting.main,
    "rewording": rewording.main,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part](Path(sys.argv[1]))
