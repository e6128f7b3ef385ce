"""How often `scan` notices another writer's essay, or doubts an honest one.

Run it as: python -m benchmarks.voice DATA [development]

Each assignment is scanned with the earlier ones as its archive. The constants were chosen on the
development half of USE's writers, and the other half is reported. A swapped essay is one on the
same task by a writer of the half that is left out, so the scan has nothing else of theirs.
"""

import random
import re
import sys
import tempfile
import textwrap
import zlib
from collections import Counter, defaultdict
from difflib import get_close_matches
from functools import cache

from scipy.stats import binomtest

import l1seg
from benchmarks.data import records
from l1seg.io.lexicon import word_ranks

ASSIGNMENTS = ["a3", "a4", "a5", "b1", "b2", "b3"]  # The b's are from the term after.
SMALL_CLASS = 25
SHORT_ESSAY = 500  # words


def is_development(row):
    return zlib.crc32(row["author"].encode()) % 2 == 0


def outcomes(essays, archive):
    """By id, what a scan says of the voice of each essay that has two earlier ones."""
    earlier = Counter(row["author"] for row in archive)
    with tempfile.TemporaryDirectory() as out:
        results = l1seg.scan(essays, out, archive=archive, encoder=False)
    return {result.id: outcome(result) for result in results if earlier[result.author] >= 2}


def outcome(result):
    if any(notice.kind == "voice" for notice in result.notices):
        return "unchecked"
    return "flagged" if any(finding.kind == "voice" for finding in result.findings) else "passed"


def swapped(essays, donors, rng):
    """The essays with a donor's text in place of each, as far as the donors go."""
    donors = rng.sample(donors, len(donors))
    changed = [row | {"text": donor["text"]} for row, donor in zip(essays, donors, strict=False)]
    return changed + essays[len(changed) :], {row["id"] for row in changed}


def retyped(text):
    """As another editor would save it: curly marks, long dashes, single spaces, wrapped lines."""
    text = re.sub(r'(?<!\S)"', "“", text).replace('"', "”")
    text = re.sub(r"(?<!\S)'", "‘", text).replace("'", "’")
    text = text.replace(" - ", "—").replace("...", "…").replace("fi", "ﬁ")
    lines = (" ".join(line.split()) for line in text.splitlines() if line.strip())
    return "\r\n\r\n".join(textwrap.fill(line, 72, break_on_hyphens=False) for line in lines)


@cache
def _spelt(word):
    ranks = word_ranks()
    if word in ranks:
        return word
    alike = [each for each in ranks if each[:2] == word[:2] and abs(len(each) - len(word)) <= 1]
    return next(iter(get_close_matches(word, alike, 1, 0.85)), word)


def corrected(text):
    """As if the writer had learnt spelling and spacing, and to write contractions in full."""
    for short, full in [("can't", "cannot"), ("won't", "will not"), ("n't", " not"), ("'m", " am")]:
        text = text.replace(short, full)
    text = re.sub(r"\b([Ii]t|[Tt]hat)'s", r"\1 is", text).replace("'ve", " have")
    text = re.sub(r" +([,.;:!?])", r"\1", text.replace("'re", " are"))
    text = re.sub(r"(?<=[a-z][,.;])(?=[A-Za-z]{2})", " ", text)
    return re.sub(r"\b[a-z]{4,}\b", lambda word: _spelt(word[0]), text)


def edited(rows, edit):
    return [row | {"text": edit(row["text"])} for row in rows]


def shortened(text):
    return re.match(rf"(?:\s*\S+){{0,{SHORT_ESSAY}}}", text)[0]


def rate(said):
    checked = len(said) - said.count("unchecked")
    if not checked:
        return f"none of {len(said)} checked"
    flagged = said.count("flagged")
    low, high = binomtest(flagged, checked).proportion_ci(method="wilson")
    share = f"{flagged} of {checked} = {flagged / checked:.1%} ({low:.1%} to {high:.1%})"
    return f"{share}, {len(said) - checked} not checked"


def classes(rows, assignment, size=None):
    """One assignment's essays and the archive before it, for each class of about `size`."""
    essays = [row for row in rows if row["prompt"] == assignment]
    count = max(1, len(essays) // size) if size else 1
    for number in range(count):
        own = essays[number::count]
        authors = {row["author"] for row in (own if size else rows)}
        yield own, [row for row in rows if row["prompt"] < assignment and row["author"] in authors]


def on_use(data, development):
    every = records(data, "use")
    rows = [row for row in every if is_development(row) == development]
    outsiders = [row for row in every if is_development(row) != development]
    for title, size, edit in [
        ("Whole year", None, str),
        (f"Classes of about {SMALL_CLASS}", SMALL_CLASS, str),
        (f"Whole year, essays cut to {SHORT_ESSAY} words", None, shortened),
    ]:
        said, rng = defaultdict(list), random.Random(0)
        for assignment in ASSIGNMENTS:
            donors = edited([row for row in outsiders if row["prompt"] == assignment], edit)
            for essays, archive in classes(edited(rows, edit), assignment, size):
                honest = outcomes(essays, archive).values()
                others, ids = swapped(essays, donors, rng)
                found = outcomes(others, archive)
                said["honest"] += honest
                said["swapped"] += [found[id_] for id_ in ids & found.keys()]
                if not size and edit is str:
                    said[f"honest, term {assignment[0]}"] += honest
                    for change in (retyped, corrected):
                        found = outcomes(edited(essays, change), archive)
                        said[f"honest, {change.__name__}"] += found.values()
        for name, each in said.items():
            print(f"USE | {title} | {name} | {rate(each)}", flush=True)


def on_pelic(data):
    """A prompt has under a dozen answers, so each level is also tried as one large class."""
    rows = sorted(records(data, "pelic"), key=lambda row: int(row["id"]))
    l1s = {row["id"]: row["l1"] for row in rows}
    for title, key in [("by prompt", "prompt"), ("by level", "proficiency")]:
        tasks = [row | {"prompt": row[key]} for row in rows]
        essays = list({row["author"]: row for row in tasks}.values())  # each writer's last
        archive = [row for row in tasks if row not in essays]
        others = []
        for task in sorted({row["prompt"] for row in essays}):
            own = [row for row in essays if row["prompt"] == task]
            others += [row | {"text": own[at - 1]["text"]} for at, row in enumerate(own)]
        for name, handed_in in [("honest", essays), ("swapped", others)]:
            found = outcomes(handed_in, archive)
            for l1 in sorted(set(l1s.values())):
                said = [outcome for id_, outcome in found.items() if l1s[id_] == l1]
                print(f"PELIC {title} | {l1} | {name} | {rate(said)}", flush=True)


if __name__ == "__main__":
    on_use(sys.argv[1], development=sys.argv[2:] == ["development"])
    on_pelic(sys.argv[1])
