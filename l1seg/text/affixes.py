"""spaCy's tokenizer algorithm, over the rules that a spaCy pipeline has saved.

Importing spaCy takes longer than all else in a small job. The tests check that the two agree.
"""

import re
from collections.abc import Container
from pathlib import Path

import msgpack

_ORTH = 65  # spaCy's key for a token's text
_LONGEST_SUFFIX = 10


class AffixTokenizer:
    """Splits text with no white space at its prefixes, suffixes and infixes."""

    def __init__(self, saved_tokenizer: Path) -> None:
        rules = msgpack.unpackb(saved_tokenizer.read_bytes(), strict_map_key=False)
        self._prefix = re.compile(rules["prefix_search"])
        self._suffix = re.compile(rules["suffix_search"])
        self._infix = re.compile(rules["infix_finditer"])
        self._url = re.compile(rules["url_match"])
        self.special_cases: dict[str, list[str]] = {
            text: [token[_ORTH] for token in tokens] for text, tokens in rules["exceptions"].items()
        }
        """Text that has its own tokens, such as `don't` and `e.g.`."""
        self._longest_special_case = max(map(len, self.special_cases))

    def __call__(self, text: str) -> list[str]:
        return self._with_special_cases_restored(self._split(text, self.special_cases))

    def _split(self, text: str, special: Container[str]) -> list[str]:
        """Peel affixes from both ends until none is left or the rest is `special`."""
        prefixes, suffixes = [], []
        while text and text not in special:
            prefix = match[0] if (match := self._prefix.match(text)) else ""
            rest = text[len(prefix) :]
            suffix = "" if rest in special else self._suffix_of(rest)
            if not (prefix or suffix):
                break
            if suffix and text.removesuffix(suffix) in special:
                prefix = ""
            prefixes.append(prefix)
            suffixes.append(suffix)
            text = text[len(prefix) : len(text) - len(suffix)]
        middle = self.special_cases[text] if text in special else self._split_infixes(text)
        return [token for token in (*prefixes, *middle, *reversed(suffixes)) if token]

    def _suffix_of(self, text: str) -> str:
        near_the_end = max(0, len(text) - _LONGEST_SUFFIX)
        match = self._suffix.search(text, near_the_end)
        if match and match.start() == near_the_end > 0:  # a run of dots may be longer
            match = self._suffix.search(text)
        return match[0] if match else ""

    def _split_infixes(self, text: str) -> list[str]:
        if (text.isalpha() and text.isascii()) or self._url.match(text):
            return [text]
        tokens, start = [], 0
        for infix in self._infix.finditer(text):
            if infix.start() > 0:
                tokens += [text[start : infix.start()], infix[0]]
                start = infix.end()
        return [*tokens, text[start:]]

    def _with_special_cases_restored(self, tokens: list[str]) -> list[str]:
        """Rejoin special cases, such as `:)`, that affixes cut up. The longest comes first."""
        spans = []
        for start in range(len(tokens) - 1):
            text = tokens[start]
            for end in range(start + 2, len(tokens) + 1):
                text += tokens[end - 1]
                if len(text) > self._longest_special_case:
                    break
                if text in self.special_cases and tokens[start:end] == self._split(text, ()):
                    spans.append((start, end))
        chosen, taken = [], set[int]()
        for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
            if start not in taken and end - 1 not in taken:
                chosen.append((start, end))
            taken.update(range(start, end))
        for start, end in sorted(chosen, reverse=True):
            tokens[start:end] = self.special_cases["".join(tokens[start:end])]
        return tokens
