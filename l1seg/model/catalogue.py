"""What is known of each text in a labelled corpus, without the texts."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.io.document import DESCRIPTIONS
from l1seg.io.labels import label_key, unify
from l1seg.text.english import is_english
from l1seg.text.texts import Texts

log = logging.getLogger(__name__)


def entries_of(table: pa.Table, texts: Texts) -> pa.Table:
    """The little that a catalogue needs of tagged rows."""
    entries = table.select(["id", "status", "reason", *DESCRIPTIONS])
    entries = entries.append_column("sentences", [texts.sentence_counts])
    entries = entries.append_column("token_count", [np.diff(texts.token_bounds)])
    return entries.append_column("english", [is_english(texts)])


@dataclass(frozen=True)
class Catalogue:
    """Arrays have shape (texts,)."""

    labels: list[str]
    classes: Array  # into `labels`
    authors: Array  # a text with no author is taken to have one of its own
    prompts: Array  # texts with no prompt share one
    described: dict[str, Array]  # descriptions as given, "" where blank
    sentence_counts: Array
    sentence_tokens: float = 20.0  # their mean length, by which tasks are sized

    @staticmethod
    def of(described: Mapping[str, Sequence[str | None]], sentence_counts: Array) -> "Catalogue":
        """From columns such as `l1` and `author`. Only `l1` is required."""
        size = len(sentence_counts)
        given = {name: _interned(described.get(name, [None] * size)) for name in DESCRIPTIONS}
        labels, classes = np.unique(np.array(unify(given["l1"]), object), return_inverse=True)
        if len(labels) < 2:
            found = f"only {labels[0]}" if len(labels) else "none"
            raise InputError(
                f"At least two L1s are needed, and the input has {found}; add texts with an `l1` "
                "column, or give a folder with a subfolder for each L1."
            )
        named = np.unique(given["author"], return_inverse=True)[1]
        authors = np.where(given["author"] == "", size + np.arange(size), named)
        prompts = np.unique(given["prompt"], return_inverse=True)[1]
        return Catalogue(labels.tolist(), classes, authors, prompts, given, sentence_counts)

    @staticmethod
    def from_entries(entries: pa.Table, any_language: bool) -> tuple["Catalogue", Array]:
        """Of the readable, labelled, English entries, with a mask of those.

        With no labels at all, subfolders give them.
        """
        ids, counts = entries["id"].to_pylist(), entries["sentences"].to_numpy()
        described = {name: entries[name].to_numpy() for name in DESCRIPTIONS}
        if not any(described["l1"]):
            described["l1"] = np.array(subfolders(ids), object)
        usable = counts > 0
        checks = {
            "have no L1": described["l1"].astype(bool),
            "are not English": entries["english"].to_numpy() | any_language,
        }
        for cause, passed in checks.items():
            if len(left_out := np.flatnonzero(usable & ~passed)) and (usable & passed).any():
                example = ids[left_out[0]]
                log.warning(
                    "Leaving out %d texts that %s, such as %s.", len(left_out), cause, example
                )
            elif len(left_out) and cause == "are not English":
                raise InputError("None of the texts is English; use --tokens raw to go on anyway.")
            usable &= passed
        described = {name: values[usable] for name, values in described.items()}
        catalogue = Catalogue.of(described, counts[usable])
        tokens = entries["token_count"].to_numpy()[usable].sum()
        return replace(catalogue, sentence_tokens=float(tokens / counts[usable].sum())), usable

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def has_one_prompt(self) -> bool:
        """Whether every text is known to answer the same prompt."""
        return np.ptp(self.prompts) == 0 and any(self.described.get("prompt", ()))

    def take(self, rows: Array) -> "Catalogue":
        """These texts, with only the labels that they have."""
        present, classes = np.unique(self.classes[rows], return_inverse=True)
        return Catalogue(
            [self.labels[l1] for l1 in present],
            classes,
            self.authors[rows],
            self.prompts[rows],
            {name: values[rows] for name, values in self.described.items()},
            self.sentence_counts[rows],
            self.sentence_tokens,
        )

    def one_against_the_rest(self, label: str) -> "Catalogue":
        """The same texts with two labels: this one, and "not" it."""
        (chosen,) = find_labels(self.labels, [label])
        labels = [self.labels[chosen], f"not {self.labels[chosen]}"]
        return replace(self, labels=labels, classes=(self.classes != chosen).astype(np.int64))


def _interned(values: Sequence[str | None]) -> Array:
    """An array in which equal strings are one object, to save memory."""
    distinct: dict[str, str] = {}
    return np.array([distinct.setdefault(value or "", value or "") for value in values], object)


def find_labels(labels: list[str], wanted: Sequence[str]) -> list[int]:
    """Where each wanted label stands in `labels`, however it is spelt."""
    index = {label_key(label): i for i, label in enumerate(labels)}
    for label in wanted:
        if label_key(label) not in index:
            raise InputError(f"There is no label {label!r}; choose from {', '.join(labels)}.")
    return list(dict.fromkeys(index[label_key(label)] for label in wanted))


def subfolders(ids: list[str]) -> list[str | None]:
    """The first folder level at which the ids differ."""
    paths = [id_.split("/")[:-1] for id_ in ids]
    for depth in range(max(map(len, paths), default=0)):
        names = [path[depth] if depth < len(path) else None for path in paths]
        if len(set(names) - {None}) > 1:
            return names
    return [None] * len(ids)
