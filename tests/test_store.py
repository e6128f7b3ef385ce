"""The stored corpus keeps all that was read, whichever version wrote it."""

from dataclasses import replace

import pyarrow.parquet as pq

from l1seg.io.batches import content_key
from l1seg.io.document import Document, Note, Notice
from l1seg.io.store import SCHEMA, Corpus, documents_of, from_parquet, to_parquet
from l1seg.text.settings import TagSettings
from l1seg.text.tagger import tag_documents
from tests.helpers import ROOT

DOCUMENT = Document(
    "a.pdf",
    "We agree.\n\nSee Li.",
    block_quotes=[(0, 9)],
    notices=[Notice("unread", "Page 2 is a picture.")],
    notes=[Note(9, 11, 18)],
    page_starts=[0, 11],
    author_id="17",
    submitted="2026-09-05 11:30",
    sha256="ab",
    modified="2026-09-05T11:30:00+00:00",
)


def test_a_document_comes_back_from_parquet_as_it_was():
    table = from_parquet(to_parquet(tag_documents([DOCUMENT], TagSettings())))
    assert documents_of(table) == [DOCUMENT]


def test_a_new_file_time_alone_repeats_no_work():
    assert content_key(replace(DOCUMENT, modified=None)) == content_key(DOCUMENT)
    assert content_key(replace(DOCUMENT, submitted=None)) != content_key(DOCUMENT)


def test_a_version_1_corpus_opens_whole():
    folder = ROOT / "tests/released/corpus"
    stored, corpus = pq.read_table(folder), Corpus(folder)
    assert "notices" not in stored.column_names
    assert corpus.table().schema.equals(SCHEMA)
    assert corpus.table(stored.column_names).to_pylist() == stored.to_pylist()
    assert corpus.table(["notices", "sha256"]).to_pylist() == [{"notices": [], "sha256": None}] * 4
    assert TagSettings.of(corpus.table().schema.metadata) == TagSettings()
