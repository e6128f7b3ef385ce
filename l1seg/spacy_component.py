"""A spaCy pipeline component: `nlp.add_pipe("l1seg", config={"model": "my-model"})`."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

import l1seg


@Language.factory(
    "l1seg",
    default_config={"model": None, "spans_key": "l1seg", "options": {}},
    assigns=["doc.spans"],
)
def make_segmenter(
    nlp: Language, name: str, model: str | None, spans_key: str, options: dict[str, Any]
) -> Callable[[Doc], Doc]:
    """Sets `doc.spans[spans_key]`, with confidences in its `attrs["scores"]` as spancat does."""
    # spaCy imports this module whenever it starts, so the rest waits until it is wanted.
    from l1seg.io.document import Document
    from l1seg.model import storage

    loaded = storage.load(model or storage.BUILT_IN)

    def add_spans(doc: Doc) -> Doc:
        segments = []
        if doc.text.strip():
            segments = l1seg.segment(Document("doc", doc.text), loaded, **options)[0].segments
        spans = [
            doc.char_span(each.start, each.end, each.label or "", alignment_mode="expand")
            for each in segments
        ]
        attrs = {"scores": [each.confidence for each in segments]}
        doc.spans[spans_key] = SpanGroup(
            doc, name=spans_key, attrs=attrs, spans=[*filter(None, spans)]
        )
        return doc

    return add_spans
