"""Clause-sized units, for boundaries inside sentences."""

import numpy as np

from l1seg.text.texts import Texts

_OPENERS = frozenset(
    "although because but if since so though unless when where whereas which while who".split()
)
_SHORTEST = 3  # tokens


def split_clauses(texts: Texts) -> Texts:
    """Cut after commas, colons and dashes, and before words that open a clause."""
    after_mark = np.roll(texts.is_among({",", ";", ":", "--"}), 1)
    opens_clause = texts.is_among(_OPENERS)
    before_subject = np.roll(texts.has_tag({"PRP", "EX"}.__contains__), -1)
    joins_clauses = texts.has_tag("CC".__eq__) & before_subject
    candidates = np.flatnonzero(after_mark | opens_clause | joins_clauses)
    # No cut may leave a scrap at either end of its sentence, or after the cut before.
    following = np.searchsorted(texts.sentence_bounds, candidates, side="right")
    room = np.minimum(
        candidates - texts.sentence_bounds[following - 1],
        texts.sentence_bounds[following] - candidates,
    )
    cuts = candidates[room >= _SHORTEST]
    return texts.split_at(cuts[np.diff(cuts, prepend=-_SHORTEST) >= _SHORTEST])
