import random
import subprocess
import sys
import textwrap
import unicodedata

import duckdb
import pandas as pd
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import l1seg
from l1seg.text.affixes import AffixTokenizer
from l1seg.text.clauses import split_clauses
from l1seg.text.english import is_english, mask_content
from l1seg.text.tagsets import tags_in
from l1seg.text.texts import Texts
from l1seg.text.tokens import PIPELINE
from l1seg.text.typography import fold, normalize
from recipes.example import READING
from tests.helpers import ROOT, cli, json_lines, sentences_of, tagged, texts_of

CLEAN = "She said \"it's a fine café\" and didn't finish. The first office was closed."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She was smiling.Her face was red.", ["She was smiling .", "Her face was red ."]),
        ("It was in 2017.The end came.", ["It was in 2017 .", "The end came ."]),
        ("it is ok.i'm here!why?because", ["it is ok .", "i 'm here !", "why ?", "because"]),
        ("I like tea , milk . You do not .", ["I like tea , milk .", "You do not ."]),
        ("Mr. Li paid 3.50 at www.shop.com today.", ["Mr. Li paid 3.50 at www.shop.com today ."]),
        ('"Why?" he asked. "Go." She left.', ['" Why ? " he asked .', '" Go . "', "She left ."]),
        ("See Fig. 3 (Li et al. 2003).", ["See Fig . 3 ( Li et al . 2003 ) ."]),
        ("So do I. Then we left.", ["So do I .", "Then we left ."]),
        ("Title\n1. First thing\n2. Second", ["Title", "1 . First thing", "2 . Second"]),
        ("i like dogs\nmy friend is tall", ["i like dogs", "my friend is tall"]),
        ("we go to the park every day it is fun", ["we go to the park every day", "it is fun"]),
        ("It shrank.¹ We left.²,³ So?", ["It shrank . ¹", "We left . ²,³", "So ?"]),
        ("In 2019.¹² We left.", ["In 2019 . ¹²", "We left ."]),
        ("It shrank.[1][2] We left.", ["It shrank . [ 1 ] [ 2 ]", "We left ."]),
        ('It "shrank."4 We left.12 So?', ['It " shrank . " 4', "We left . 12", "So ?"]),
        ("We left.2 men stayed.", ["We left .", "2 men stayed ."]),
        ("We ran to the\nriver.", ["We ran to the river ."]),
        ("Hi. We saw a tall\n\ntree there.", ["Hi .", "We saw a tall tree there ."]),
        ("Appendix A\nWe ran. So?", ["Appendix A", "We ran .", "So ?"]),
        ("We\u3164ran\u2800home.", ["We ran home ."]),
    ],
)
def test_sentences(text, expected):
    assert sentences_of(text) == expected


@pytest.mark.parametrize("width", [40, 55, 72, 80, 120])
@pytest.mark.parametrize(("newline", "gap"), [("\n", "\n\n"), ("\r\n", "\r\n\r\n"), ("\n", "\n")])
def test_layout_does_not_change_sentences(width, newline, gap):
    paragraphs = [textwrap.wrap(each, width) for each in READING.split("\n\n")]
    assert sentences_of(gap.join(map(newline.join, paragraphs))) == sentences_of(READING)


def test_lines_and_raw_tokens_are_kept_as_given():
    found = sentences_of("One. two,\n\n<s> Three</s>", sentences="lines", tokens="raw")
    assert found == ["One. two,", "<s> Three</s>"]


@pytest.mark.parametrize(
    "typed", [unicodedata.normalize("NFD", CLEAN), CLEAN.replace(" ", "\u00a0")]
)
def test_other_encodings_of_one_text_give_the_same_tokens(typed):
    assert sentences_of(typed) == sentences_of(CLEAN)


def test_typography_does_not_reach_the_models():
    fancy = "She said “it’s a ﬁne café” and didn’t fin\u00adish. The fi\u200brst оffiсe was closed."
    seen = [
        ([t.words[i] for i in t.tokens], t.tags.tolist()) for t in map(texts_of, (CLEAN, fancy))
    ]
    assert seen[0] == seen[1]
    assert fold("привет") == "привет"


@pytest.mark.parametrize("marks", ["「」", "『』", "＂＂", "»«", "„“", "〝〞"])
def test_any_quotation_marks_are_plain_ones_to_the_models(marks):
    texts = texts_of(f"Li writes,{marks[0]}Go home.{marks[1]} We left.")
    assert " ".join(texts.words[i] for i in texts.tokens) == 'Li writes , " Go home . " We left .'
    assert texts.sentence_lengths.tolist() == [8, 3]


def test_a_run_of_accents_is_normalised_in_short_stretches(monkeypatch):
    word, lengths, whole = "a" + "\u0316\u0301" * 20_000, [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda f, t: lengths.append(len(t)) or whole(f, t)
    )
    assert tagged(word)["token_ends"][0][-1].as_py() == len(word)
    assert max(lengths) <= 200
    decomposed = whole("NFD", "été-" * 200)
    assert normalize("NFC", decomposed) == whole("NFC", decomposed)


@given(
    st.lists(
        st.text(alphabet="aI.,!'\"’ \n\r\t\0é\u0301\u00adﬁ…—(2¹[😀_<>/s"), min_size=1, max_size=4
    )
)
def test_offsets_point_at_the_tokens_and_batches_do_not_matter(texts):
    rows = tagged(*texts).drop_columns("id").to_pylist()
    for text, row in zip(texts, rows, strict=True):
        spans = list(zip(row["token_starts"], row["token_ends"], strict=True))
        assert [unicodedata.normalize("NFC", text[a:b]) for a, b in spans] == row["tokens"]
        assert "".join(text[a:b] for a, b in spans).replace("\u00ad", "") == "".join(
            text.replace("\u00ad", "").split()
        )
        assert row["sentence_starts"][:1] == [0] * bool(spans)
        assert [row] == tagged(text).drop_columns("id").to_pylist()


def test_penn_and_claws2_like_tags():
    texts = texts_of("She has two books of mine, but they were not good.")
    spelt = {
        name: " ".join(n[t] for t in ids)
        for name in ("penn", "claws2")
        for n, ids in [tags_in(texts, name)]
    }
    assert spelt["penn"].startswith("PRP VBZ CD NNS IN")
    assert spelt["claws2"].startswith("PPHS1 VHZ MC NN2 IO")
    assert spelt["claws2"].endswith(", CCB PPHS2 VBDR XX JJ .")


def test_pretagged_input_keeps_its_tags():
    table = tagged("It_PPH1 is_VBZ a_b_NN1 ._. Go_VV0", "Plain text.", "He_PRP is_VBZ")
    assert table["tokens"][0].as_py() == ["It", "is", "a_b", ".", "Go"]
    assert table["tagset"].to_pylist() == ["other", "penn", "penn"]
    names, ids = tags_in(Texts.from_table(table), "claws2")
    assert [names[i] for i in ids[[0, 2, -2]]] == ["PPH1", "NN1", "PPHS1"]


def test_the_shipped_pipeline_works_in_spacy_and_as_another_model():
    tags = [token.tag_ for token in spacy.load(PIPELINE)("The dogs bark.")]
    assert tags == ["DT", "NNS", tags[2], "."]
    assert tagged(READING, spacy_model=str(PIPELINE))["tags"] == tagged(READING)["tags"]
    with pytest.raises(l1seg.InputError, match="no spaCy pipeline"):
        tagged("Hi.", spacy_model="missing")


def test_texts_above_spacys_limit_and_endless_words_are_tagged_whole():
    long = "The cat sat on the mat. " * 50_000
    assert tagged(long)["token_ends"][0][-1].as_py() == len(long) - 1
    assert "".join(tagged("!?" * 20_000)["tokens"][0].as_py()) == "!?" * 20_000


@pytest.fixture(scope="module")
def tokenizers():
    return AffixTokenizer(PIPELINE / "tokenizer"), spacy.load(PIPELINE).tokenizer


def test_our_tokenizer_agrees_with_spacys(tokenizers):
    ours, spacys = tokenizers
    special = [case for case in ours.special_cases if not case.isspace()]
    parts = [
        *"aB1.,:;()[]'\"-/$%&<>=!?é§…",
        "...",
        "." * 12,
        "km",
        "'s",
        "www.a.com",
        "http://",
        "word",
    ]
    rng = random.Random(0)
    chunks = [*special, *READING.split()]
    for _ in range(5000):
        pieces = [
            *rng.choices(parts, k=rng.randint(1, 5)),
            *rng.choices(special, k=rng.randint(0, 2)),
        ]
        chunks.append("".join(rng.sample(pieces, len(pieces))))
    for chunk in chunks:
        assert ours(chunk) == [token.text for token in spacys(chunk)], chunk


def test_tagging_does_not_import_spacy():
    code = (
        "import sys, tests.helpers as h; h.tagged('It works.'); assert 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_language_check():
    foreign = [
        "Me gusta viajar con mi familia porque podemos conocer lugares nuevos y comer bien.",
        "Ich war im Sommer in den Bergen, und es war so schön, dass ich wieder hin will.",
        "Je pense que les jeunes passent trop de temps sur leur téléphone à la maison.",
        "我喜欢和家人一起旅行，因为我们可以看到新的地方。",
    ]
    english = ["i verry lik travell becaus it is intresting and my freind lik it to", READING]
    assert is_english(texts_of(*foreign, *english)).tolist() == [False] * 4 + [True] * 2


def test_masking_and_clauses():
    masked = mask_content(texts_of("I live in Seoul."))
    assert [masked.words[i] for i in masked.tokens] == ["I", "VBP", "in", "NNP", "."]
    clauses = split_clauses(texts_of("I stayed at home, because it was raining all day. Yes, ok."))
    assert clauses.sentence_lengths.tolist() == [5, 7, 4]


def test_the_corpus_opens_in_pandas_and_duckdb(corpus_file, tmp_path):
    printed = json_lines(cli("tag", corpus_file, "--out", tmp_path, "--json").stdout)
    frame = pd.read_parquet(tmp_path)
    assert frame["id"].tolist() == [record["id"] for record in json_lines(corpus_file.read_text())]
    assert [list(tags) for tags in frame["tags"]] == [line["tags"] for line in printed]
    assert duckdb.sql(f"select count(*) from '{tmp_path}/*.parquet'").fetchall() == [(len(frame),)]


def test_a_corpus_is_tagged_again_only_for_other_settings(tmp_path):
    corpus = l1seg.tag("One here. Two here.\nThree here.", tmp_path / "a", sentences="lines")
    assert next(iter(l1seg.tag(corpus, tmp_path / "b")))["sentence_starts"] == [0, 6]
    assert next(iter(l1seg.tag(corpus, tmp_path / "c", tokens="raw")))["tokens"][1] == "here."
