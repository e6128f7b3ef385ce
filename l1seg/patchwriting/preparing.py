"""From tagged rows to what a scan keeps of each document."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import Stemmer

from l1seg.arrays import bounds_of, hash_strings
from l1seg.io.lexicon import UNLISTED_RANK, word_ranks
from l1seg.io.store import documents_of
from l1seg.model.screening import Screening
from l1seg.patchwriting.detectors import Detector
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.presentation import Presentation
from l1seg.patchwriting.results import Role
from l1seg.text.texts import Texts
from l1seg.text.typography import has_lookalike

_FEWEST_WORDS = 10
# In hundredths, a word weighs this much plus so much for each unit of the log of its rank.
_COMMONEST_WEIGHT, _WEIGHT_SLOPE = 35, 10


def prepare_documents(
    table: pa.Table, role: Role, keys: Sequence[int], detectors: Sequence[Detector] = ()
) -> list[Prepared]:
    """Prepare each row of a tagged table, and let each detector add what it wants to keep."""
    screening = Screening(table, _FEWEST_WORDS if role == "submission" else 0)
    texts, by_student = screening.texts, role in ("submission", "archive")
    is_read = np.array([outcome.status == "ok" for outcome in screening.outcomes])
    is_kept = texts.is_word & np.repeat(is_read, np.diff(texts.token_bounds))
    words_before = bounds_of(is_kept).astype(np.int32)  # for each token

    lowered, ranks, tokens = texts.lowered, word_ranks(), texts.tokens[is_kept]
    stems = hash_strings(Stemmer.Stemmer("english", 0).stemWords(lowered)).astype(np.uint32)
    rarity = np.log([ranks.get(word, UNLISTED_RANK) for word in lowered])
    columns = {
        "stems": stems[tokens],
        "forms": hash_strings(lowered).astype(np.uint16)[tokens],
        "weights": np.rint(_COMMONEST_WEIGHT + _WEIGHT_SLOPE * rarity).astype(np.uint8)[tokens],
        "starts": texts.starts[is_kept],
        "ends": texts.ends[is_kept],
    }
    sentence_bounds, lookalikes = words_before[texts.sentence_bounds], _lookalikes(texts)

    prepared = []
    for row, document in enumerate(documents_of(table)):
        bounds = sentence_bounds[texts.text_bounds[row] : texts.text_bounds[row + 1] + 1]
        if not is_read[row]:
            outcome = screening.outcomes[row]
            document = replace(document, text="", status=outcome.status, reason=outcome.reason)
        presentation = Presentation(document.text, document.block_quotes, document.notes)
        prepared.append(
            Prepared(
                document,
                role,
                keys[row],
                **{name: column[bounds[0] : bounds[-1]] for name, column in columns.items()},
                sentence_bounds=bounds - bounds[0],
                marked=list(presentation.marked) if by_student and is_read[row] else [],
                lookalikes=lookalikes[row] if is_read[row] else [],
                stored={},
            )
        )

    rows, read_texts = screening.remaining()
    read = [prepared[row] for row in rows]
    for detector in detectors if read else ():
        for each, stored in zip(read, detector.prepare(read, read_texts) or (), strict=False):
            each.stored[detector.name] = stored
    return prepared


def _lookalikes(texts: Texts) -> list[list[tuple[int, int]]]:
    """For each text, the words that hold letters of another alphabet that look like English."""
    found: list[list[tuple[int, int]]] = [[] for _ in range(len(texts))]
    tokens = np.flatnonzero(np.array(list(map(has_lookalike, texts.types)), bool)[texts.tokens])
    rows = np.searchsorted(texts.token_bounds, tokens, "right") - 1
    for token, row in zip(tokens, rows, strict=True):
        found[row].append((int(texts.starts[token]), int(texts.ends[token])))
    return found
