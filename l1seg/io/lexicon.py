"""How common English words are, from the list shipped with the package."""

from functools import cache
from pathlib import Path

LEXICON = Path(__file__).parents[1] / "data/lexicon.txt"
UNLISTED_RANK = 30_000


@cache
def word_ranks() -> dict[str, int]:
    """Lower-case words by frequency rank, from 1."""
    return {word: rank for rank, word in enumerate(LEXICON.read_text("utf-8").split(), 1)}
