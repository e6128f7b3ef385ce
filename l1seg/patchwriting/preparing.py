"""What a scan keeps of one document: all that does not depend on the others."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import Stemmer

from l1seg.arrays import Array, bounds_of, hash_strings, ranges
from l1seg.io.lexicon import UNLISTED_RANK, word_ranks
from l1seg.model.screening import Screening
from l1seg.patchwriting.exclusions import Exclusion, exclusions
from l1seg.patchwriting.style import StyleHints
from l1seg.text.texts import Texts
from l1seg.text.typography import has_lookalike

Role = Literal["source", "template", "archive", "submission"]

_FEWEST_WORDS = 10
_SPANS = [("start", pa.int32()), ("end", pa.int32())]
SCHEMA = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "author", "text", "status", "reason")],
        ("stems", pa.list_(pa.uint32())),
        ("forms", pa.list_(pa.uint16())),  # tells a changed inflection from the same word
        ("weights", pa.list_(pa.uint8())),  # hundredths; 0 for an excluded word
        ("starts", pa.list_(pa.int32())),
        ("ends", pa.list_(pa.int32())),
        ("excluded", pa.list_(pa.struct([*_SPANS, ("kind", pa.string())]))),
        ("lookalikes", pa.list_(pa.struct(_SPANS))),
        ("hints", pa.list_(pa.struct([*_SPANS, ("score", pa.float64())]))),
    ]
)


@dataclass(frozen=True)
class Preparing:
    style: StyleHints

    def __call__(self, table: pa.Table, role: Role) -> pa.Table:
        is_submission = role == "submission"
        screening = Screening(table, _FEWEST_WORDS if is_submission else 0)
        texts, rows = screening.texts, table.select(["text", "block_quotes"]).to_pylist()
        by_student = role in ("submission", "archive")
        excluded = [
            exclusions(row["text"], row["block_quotes"]) if by_student else [] for row in rows
        ]
        is_excluded = _covered(texts, excluded)
        is_judged = np.array([outcome.status == "ok" for outcome in screening.outcomes])
        kept = texts.is_word & np.repeat(is_judged, np.diff(texts.token_bounds))
        bounds = bounds_of(kept)[texts.token_bounds].astype(np.int32)

        lower, ranks = texts.lowered, word_ranks()
        stems = hash_strings(Stemmer.Stemmer("english", 0).stemWords(lower)).astype(np.uint32)
        rarity = np.log([ranks.get(word, UNLISTED_RANK) for word in lower])
        weights = np.rint(35 + 10 * rarity).astype(np.uint8)[texts.tokens] * ~is_excluded
        forms = hash_strings(lower).astype(np.uint16)
        words = (stems[texts.tokens], forms[texts.tokens], weights, texts.starts, texts.ends)

        lookalikes: list[list[tuple[int, int]]] = [[] for _ in rows]
        disguised = np.flatnonzero(
            np.array(list(map(has_lookalike, texts.types)), bool)[texts.tokens]
        )
        for token, row in zip(
            disguised, np.searchsorted(texts.token_bounds, disguised, "right") - 1, strict=True
        ):
            lookalikes[row].append((int(texts.starts[token]), int(texts.ends[token])))
        hints = self.style.find(texts, is_excluded) if is_submission else [[] for _ in rows]
        columns = [
            *(table[name] for name in ("id", "author", "text")),
            [outcome.status for outcome in screening.outcomes],
            [outcome.reason for outcome in screening.outcomes],
            *(pa.ListArray.from_arrays(bounds, values[kept]) for values in words),
            [list(map(tuple, spans)) for spans in excluded],
            lookalikes,
            [found if judged else [] for found, judged in zip(hints, is_judged, strict=True)],
        ]
        return pa.table(columns, schema=SCHEMA)


def _covered(texts: Texts, excluded: list[list[Exclusion]]) -> Array:
    covered = np.zeros(len(texts.tokens), bool)
    for first, last, spans in zip(
        texts.token_bounds, texts.token_bounds[1:], excluded, strict=False
    ):
        if spans:
            starts, ends = np.searchsorted(texts.starts[first:last], [span[:2] for span in spans]).T
            covered[first + ranges(starts, ends - starts)] = True
    return covered
