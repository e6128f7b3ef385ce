"""Single large jobs: a corpus of TOEFL11's size, a novel, and a school's archive."""

import l1seg
from benchmarks import peers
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


def main(data, folder):
    tagging_beside_spacy(data, folder / "tagged")
    small, corpus, school = (
        write_jsonl(folder / f"{size}.jsonl", recombined(data, size, seed=2))
        for size in (2_500, TOEFL11, 25_000)
    )
    novel, model = data / "novels/Conrad_Nostromo_1904.txt", folder / "model"
    for name, command, path, options in (
        ("train, TOEFL11's size", "train", corpus, {"out": model}),
        ("segment Nostromo, 11 labels", "segment", novel, {"model": model}),
        ("scan 2,500", "scan", small, {"out": folder / "class"}),
        ("scan 25,000", "scan", school, {"out": folder / "school"}),
        ("scan 25,000 again", "scan", school, {"out": folder / "school"}),
    ):
        measured = measure_command(command, path, **options)
        print(f"{name}: {measured}; client {measured.client:.0f} MB", flush=True)
