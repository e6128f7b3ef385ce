"""What a user would otherwise run. Needs en_core_web_sm, ruptures and copydetect."""

import io
import tempfile
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path

import numpy as np
import ruptures
import spacy
from copydetect import CopyDetector
from scipy.special import gammaln
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from benchmarks.timing import seconds_of


class DirichletCost(ruptures.base.BaseCost):
    model, min_size = "dcm", 1

    def __init__(self, prior):
        self.prior = prior

    def fit(self, signal):
        self.signal = signal
        self.totals = np.vstack([np.zeros(signal.shape[1]), signal.cumsum(axis=0)])
        return self

    def error(self, start, end):
        counts = self.totals[end] - self.totals[start]
        mass = len(counts) * self.prior
        rising = (gammaln(counts + self.prior) - gammaln(self.prior)).sum()
        return gammaln(counts.sum() + mass) - gammaln(mass) - rising


def ruptures_boundaries(counts, segments, prior):
    search = ruptures.Dynp(custom_cost=DirichletCost(prior), min_size=1, jump=1)
    return search.fit(counts).predict(segments - 1)[:-1]


@cache
def small_model():
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner", "lemmatizer", "attribute_ruler"])
    nlp.enable_pipe("senter")
    return nlp


def tag(texts, batch_size=16):
    return list(small_model().pipe(texts, batch_size=batch_size))


def train(records):
    def view(spell, **options):
        spelt = FunctionTransformer(lambda docs: [spell(doc) for doc in docs])
        return make_pipeline(spelt, TfidfVectorizer(sublinear_tf=True, **options))

    features = make_union(
        view(str, ngram_range=(1, 2)),
        view(str, analyzer="char_wb", ngram_range=(2, 5)),
        view(lambda doc: " ".join(token.tag_ for token in doc), ngram_range=(1, 3)),
    )
    docs = tag([record["text"] for record in records])
    return make_pipeline(features, LinearSVC()).fit(docs, [record["l1"] for record in records])


def segment(texts):
    """Sentences from spaCy, then BayesSeg's cost in ruptures, told K = 3."""
    for doc in tag(texts):
        counts = CountVectorizer().fit_transform([each.text for each in doc.sents]).toarray()
        ruptures_boundaries(counts, min(3, len(counts)), 0.1)


def scan(texts):
    """The seconds that copydetect takes to compare every pair, and then to write its report."""
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")
        options = {"disable_filtering": True, "autoopen": False, "silent": True}
        detector = CopyDetector([folder], out_file=f"{folder}/report.html", **options)
        return seconds_of(detector.run), seconds_of(detector.generate_html_report)
