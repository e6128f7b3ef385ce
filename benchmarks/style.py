"""How well the two style models tell published English: python -m benchmarks.style DATA [PART...]

The parts are `hints` and `segment` for the shipped models, `left-out` for models that are fitted
without the corpus that they are measured on, and `commercial` for models fitted only to text that
allows commercial use. All are run by default. With `development` among them, only the texts that
the constants were set on are used.
"""

import gzip
import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np

import l1seg
from benchmarks.data import records, sentences
from benchmarks.patchwriting import characters, of_kind, scan, with_insertions
from l1seg.patchwriting.detectors import DETECTORS
from l1seg.patchwriting.style import StyleHints
from recipes import style, style_probe
from recipes.style_corpora import NON_COMMERCIAL, is_held_out

SIZES = {"pelic": 800, "use": 400, "ellipse": 200, "realec": 200, "cefr-asag": 200, "micusp": 100}
INSERTIONS, INSERTIONS_ELSEWHERE = 400, 150


class Samples:
    """The development half or the test half of what no model was trained on."""

    def __init__(self, data, development):
        self.data, self.development = data, development

    def of(self, corpus):
        rows = records(self.data, corpus)
        if corpus == "pelic":
            rows = [row for row in rows if (int(row["fold"]) < 4) == self.development]
        else:
            rows = [row for row in rows if is_held_out(corpus, row)][int(self.development) :: 2]
        random.Random(0).shuffle(rows)
        return rows[: SIZES.get(corpus)]

    def donors(self):
        """Published prose of three kinds. Nothing encyclopaedic was trained or tuned on."""
        papers = [row for row in self.of("micusp") if row["l1"] == "English"]
        donors = {"news": self.of("onestop"), "academic": list(map(_body, papers))}
        return donors if self.development else donors | {"encyclopaedic": self._reference_works()}

    def _reference_works(self):
        """Wikipedia's articles and textbooks' chapters, from GUM and the short answers' sources."""
        treebank = gzip.decompress((self.data / "treebanks/gum-dev.conllu.gz").read_bytes())
        texts = [
            " ".join(re.findall(r"^# text = (.*[.?!])$", document, re.M))
            for document in treebank.decode().split("# newdoc id = GUM_")
            if document.startswith(("bio", "textbook"))
        ]
        sources = sorted((self.data / "short-answers/sources").iterdir())
        texts += [path.read_text("utf-8", "replace") for path in sources]
        return [{"text": text} for text in texts]


def _body(paper):
    """The middle of a paper, which has neither its title nor its references."""
    own = sentences(paper["text"])
    return {"text": " ".join(own[len(own) // 10 : 6 * len(own) // 10])}


def hints(essays, **options):
    """The style hints of each essay. Only its text is passed, so no other detector has a say."""
    plain = [{"id": str(number), "text": essay["text"]} for number, essay in enumerate(essays)]
    with patch.dict(DETECTORS, clear="detectors" in options):  # a refitted one takes their place
        return [of_kind(result, "style") for result in scan(plain, classmates=False, **options)]


def recall(name, hosts, donors, **options):
    rng = random.Random(0)
    essays, spans = with_insertions(hosts, rng.choices(donors, k=len(hosts)), rng)
    found = zip(hints(essays, **options), spans, strict=True)
    hits = [bool(characters(own) & set(span)) for own, span in found]
    print(f"{name}: hint on {np.mean(hits):.1%} of {len(hits)}", flush=True)


def false_alarms(name, essays, **options):
    groups = defaultdict(list)
    for essay, own in zip(essays, hints(essays, **options), strict=True):
        level = str(essay.get("proficiency") or "").partition(".")[0]
        for group in {"all", essay.get("l1"), level and f"level {level}"} - {None, ""}:
            groups[group].append(bool(own))
    shown = sorted((group, flags) for group, flags in groups.items() if len(flags) >= 20)
    counts = (f"{group} {np.mean(flags):.1%} of {len(flags)}" for group, flags in shown)
    print(f"{name}, untouched: {'; '.join(counts)}", flush=True)


def shipped_hints(samples):
    hosts, donors = samples.of("pelic")[:INSERTIONS], samples.donors()
    for kind, own in donors.items():
        recall(f"{kind} in pelic", hosts, own)
        recall(f"{kind} in pelic, n-grams alone", hosts, own, encoder=False)
    recall("other learners in pelic", hosts, samples.of("pelic")[INSERTIONS:])
    for corpus in SIZES:
        false_alarms(corpus, samples.of(corpus))
        false_alarms(f"{corpus}, n-grams alone", samples.of(corpus), encoder=False)


def segment(samples, name="shipped", model=None, corpora=("pelic", "use")):
    def published(essays):
        results = l1seg.segment([{"text": essay["text"]} for essay in essays], model)
        return np.mean([any(s.label == "published" for s in each.segments) for each in results])

    for corpus in corpora:
        essays = samples.of(corpus)
        print(f"segment, {name}, {corpus}: {published(essays):.1%} of {len(essays)} published")
    hosts, news, rng = samples.of("pelic")[:INSERTIONS], samples.of("onestop"), random.Random(0)
    mixed, _ = with_insertions(hosts, rng.choices(news, k=len(hosts)), rng)
    print(f"segment, {name}: news {published(news):.1%} of {len(news)}")
    print(f"segment, {name}: pelic with news inserted {published(mixed):.1%} of {len(mixed)}")


def refitted(data, without):
    """Both models without these corpora. The encoder's layers are not trained again."""
    return StyleHints(style.fit(data, without), style_probe.fit_to_encoder(data, without))


def left_out(samples):
    for corpus in ("use", "ellipse", "realec", "cefr-asag"):
        detector, essays = refitted(samples.data, [corpus]), samples.of(corpus)
        false_alarms(f"{corpus} left out", essays, detectors=[detector])
        hosts, news = essays[:INSERTIONS_ELSEWHERE], samples.of("onestop")
        recall(f"news in {corpus} left out", hosts, news, detectors=[detector])
        if corpus == "use":
            segment(samples, "use left out", detector.model, ["use"])


def commercial(samples):
    detector, hosts = refitted(samples.data, NON_COMMERCIAL), samples.of("pelic")[:INSERTIONS]
    for kind, own in samples.donors().items():
        recall(f"commercial, {kind} in pelic", hosts, own, detectors=[detector])
    for corpus in ("pelic", "use"):
        false_alarms(f"commercial, {corpus}", samples.of(corpus), detectors=[detector])
    segment(samples, "commercial", detector.model)


PARTS = {"hints": shipped_hints, "segment": segment, "left-out": left_out, "commercial": commercial}

if __name__ == "__main__":
    chosen = [name for name in sys.argv[2:] if name != "development"] or PARTS
    for name in chosen:
        PARTS[name](Samples(Path(sys.argv[1]), "development" in sys.argv[2:]))
