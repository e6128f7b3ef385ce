"""A tagged corpus with its labels as numbers, ready for training and studies."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.corpus.document import DESCRIPTIONS
from l1seg.corpus.labels import label_key, unify
from l1seg.errors import InputError
from l1seg.tagging.english import is_english, mask_content
from l1seg.tagging.texts import Texts

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelled:
    """Per-text arrays have shape (texts,)."""

    texts: Texts
    labels: list[str]
    classes: Array  # into `labels`
    authors: Array  # a text with no author is taken to have one of its own
    prompts: Array  # texts with no prompt share one
    described: dict[str, Array]  # ids and descriptions as given, "" where blank

    @classmethod
    def of(cls, texts: Texts, described: dict[str, Sequence[str | None]]) -> "Labelled":
        blank: Sequence[str | None] = [None] * len(texts)
        given = {
            name: np.array([value or "" for value in described.get(name, blank)], object)
            for name in ("id", *DESCRIPTIONS)
        }
        labels, classes = np.unique(np.array(unify(given["l1"]), object), return_inverse=True)
        if len(labels) < 2:
            found = f"only {labels[0]}" if len(labels) else "none"
            raise InputError(
                f"At least two L1s are needed, and the input has {found}; add texts with an `l1` "
                "column, or give a folder with a subfolder for each L1."
            )
        named = np.unique(given["author"], return_inverse=True)[1]
        authors = np.where(given["author"] == "", len(texts) + np.arange(len(texts)), named)
        prompts = np.unique(given["prompt"], return_inverse=True)[1]
        return cls(texts, labels.tolist(), classes, authors, prompts, given)

    @classmethod
    def from_table(cls, table: pa.Table, any_language: bool = False) -> "Labelled":
        """The readable, labelled, English rows. With no labels at all, subfolders give them."""
        described = {name: table[name].to_pylist() for name in ("id", *DESCRIPTIONS)}
        if not any(described["l1"]):
            described["l1"] = _subfolders(described["id"])
        texts = Texts.from_table(table)
        usable = texts.sentence_counts > 0
        checks = {
            "have no L1": np.array([bool(l1) for l1 in described["l1"]], bool),
            "are not English": is_english(texts) | any_language,
        }
        for cause, passed in checks.items():
            if len(left_out := np.flatnonzero(usable & ~passed)) and (usable & passed).any():
                example = described["id"][left_out[0]]
                log.warning(
                    "Leaving out %d texts that %s, such as %s.", len(left_out), cause, example
                )
            elif len(left_out) and cause == "are not English":
                raise InputError("None of the texts is English; use --tokens raw to go on anyway.")
            usable &= passed
        kept = np.flatnonzero(usable)
        described = {name: [values[i] for i in kept] for name, values in described.items()}
        return cls.of(texts if usable.all() else texts.take(kept), described)

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: Array) -> "Labelled":
        """These texts, with only the labels that they have."""
        present, classes = np.unique(self.classes[rows], return_inverse=True)
        return Labelled(
            self.texts.take(rows),
            [self.labels[l1] for l1 in present],
            classes,
            self.authors[rows],
            self.prompts[rows],
            {name: values[rows] for name, values in self.described.items()},
        )

    def one_against_the_rest(self, label: str) -> "Labelled":
        (chosen,) = find_labels(self.labels, [label])
        labels = [self.labels[chosen], f"not {self.labels[chosen]}"]
        return replace(self, labels=labels, classes=(self.classes != chosen).astype(np.int64))

    def fingerprint(self) -> str:
        """Changes with anything that a study could see."""
        described = {name: values.tolist() for name, values in self.described.items()}
        digest = hashlib.sha256(repr((self.labels, described)).encode())
        for field in fields(self.texts):
            value = getattr(self.texts, field.name)
            digest.update(repr(value).encode() if isinstance(value, list) else value.tobytes())
        return digest.hexdigest()

    def masked(self) -> "Labelled":
        return replace(self, texts=mask_content(self.texts))


def find_labels(labels: list[str], wanted: Sequence[str]) -> list[int]:
    """Where each wanted label stands in `labels`, however it is spelt."""
    index = {label_key(label): i for i, label in enumerate(labels)}
    for label in wanted:
        if label_key(label) not in index:
            raise InputError(f"There is no label {label!r}; choose from {', '.join(labels)}.")
    return list(dict.fromkeys(index[label_key(label)] for label in wanted))


def _subfolders(ids: list[str]) -> list[str | None]:
    """The first folder level at which the ids differ."""
    paths = [id_.split("/")[:-1] for id_ in ids]
    for depth in range(max(map(len, paths), default=0)):
        names = [path[depth] if depth < len(path) else None for path in paths]
        if len(set(names) - {None}) > 1:
            return names
    return [None] * len(ids)
