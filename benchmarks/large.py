"""Single large jobs: a corpus of TOEFL11's size, a novel, a class and a school."""

import l1seg
from benchmarks import peers
from benchmarks.commands import TABLE_3
from benchmarks.data import TOEFL11, recombined, records, write_jsonl
from benchmarks.timing import measure_command, seconds_of


def tagging_beside_spacy(data, out):
    texts = records(data, "ellipse")
    sample = [record["text"] for record in texts[:150]]
    tokens = sum(map(len, peers.tag(sample)))
    theirs = max(tokens / seconds_of(lambda n=n: peers.tag(sample, n)) for n in (4, 16, 64))
    l1seg.tag("Load the tagger.", out)
    seconds = seconds_of(lambda: l1seg.tag(texts, out))
    ours = sum(len(row["tokens"]) for row in l1seg.tag(texts, out)) / seconds
    print(f"ELLIPSE, one core: {ours:,.0f} tokens/s, spaCy {theirs:,.0f}: {ours / theirs:.0f}x")


def real_essays(data):
    for corpus in ("ellipse", "pelic", "realec", "use"):
        for row in records(data, corpus):
            yield {"text": row["text"], "prompt": f"{corpus} {row.get('prompt')}"}


def main(data, folder):
    tagging_beside_spacy(data, folder / "tagged")
    corpus = write_jsonl(folder / "corpus.jsonl", recombined(data, TOEFL11, seed=2))
    school = write_jsonl(folder / "school.jsonl", recombined(data, 25_000, seed=2))
    real = write_jsonl(folder / "real.jsonl", real_essays(data))
    essays = write_jsonl(folder / "essays.jsonl", records(data, "ellipse")[:30])
    with_readings = {"sources": write_jsonl(folder / "news.jsonl", records(data, "onestop")[:5])}
    novel, model = data / "novels/Conrad_Nostromo_1904.txt", folder / "model"
    for name, command, path, options in (
        ("Table 3, TOEFL11's size", "experiment", corpus, {"out": folder / "study", **TABLE_3}),
        ("train, TOEFL11's size", "train", corpus, {"out": model}),
        ("segment Nostromo, 11 labels", "segment", novel, {"model": model}),
        ("scan 30 real essays", "scan", essays, {"out": folder / "class", **with_readings}),
        ("scan every real essay", "scan", real, {"out": folder / "real", **with_readings}),
        ("scan 25,000", "scan", school, {"out": folder / "school", **with_readings}),
        ("scan 25,000 again", "scan", school, {"out": folder / "school", **with_readings}),
    ):
        print(f"{name}: {measure_command(command, path, **options).in_full()}", flush=True)
