"""How texts are cut into tokens and sentences."""

import json
from dataclasses import asdict, dataclass

from l1seg.options import SentenceMode, TokenMode

TAGGER_VERSION = 2
"""Part of the key of all stored tagging; raise it when a reader, rule or weight changes."""


@dataclass(frozen=True)
class TagSettings:
    """The options `--sentences`, `--tokens` and `--spacy-model`."""

    sentences: SentenceMode = "auto"
    tokens: TokenMode = "auto"
    spacy_model: str | None = None

    def to_metadata(self) -> dict[str, str]:
        """For a tagged table's schema, so that each part says how it was made."""
        return {"l1seg": json.dumps(asdict(self))}

    @classmethod
    def of(cls, metadata: dict[bytes, bytes]) -> "TagSettings":
        """The settings that a tagged table's schema records."""
        return cls(**json.loads(metadata[b"l1seg"]))
