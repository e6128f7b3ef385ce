"""Quotations, references and citations, as students type them."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l1seg.patchwriting.presentation import MatchedText, Presentation

OPENING = (
    "I grew up near the sea and I always like to walk there with my uncle. Last year our teacher "
    "ask us to think about why the beach is changing, so I read some things about it."
)
CLOSING = (
    "In my opinion the town should do something soon. It cost much money, but I think waiting "
    "will cost more. Maybe we can start with one small place and see what happen."
)
FIRST = "Coastal marshes absorb the force of winter storms before the waves can reach the villages"
SECOND = "The plants’ dense roots bind the mud together, while the stems slow the current"
PASSAGE = f"{FIRST}. {SECOND}"
READING = f"Tides and fields\n\n{PASSAGE}. Restoration begins with cutting narrow gaps."


def essay(paragraph, ending=""):
    return f"{OPENING}\n\n{paragraph}\n\n{CLOSING}{ending}"


def marked(text, **options):
    found = Presentation(text, **options).marked
    return [(kind, text[start:end].strip()) for start, end, kind in found]


def presented(text, passage=PASSAGE, reading=READING, is_classmate=False, **options):
    """The form of each part of `passage`, and whether it is cited."""
    here, there = text.index(passage), reading.index(passage)
    source = MatchedText(reading, there, there + len(passage), is_classmate)
    parts = Presentation(text, **options).parts(here, here + len(passage), source)
    return [(part.form, part.cited) for part in parts]


MARKS = [
    '" "',
    "“ ”",
    "” ”",
    "“ “",
    "„ “",
    "« »",
    "» «",
    "「 」",
    "『 』",
    "＂ ＂",
    "<< >>",
    "`` ''",
]
MARKS += ["'' ''", "‘ ’", "' '", '“ "', ",, ''"]


@pytest.mark.parametrize("marks", MARKS)
@pytest.mark.parametrize(
    "frame", ["Reed writes, {}.{} (Reed, 2019).", "It is true: {}{} (Reed 12)."]
)
def test_every_style_of_mark_makes_one_cited_quotation(marks, frame):
    opening, closing = marks.split()
    assert presented(essay(frame.format(opening + PASSAGE, closing))) == [("quoted", True)]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "cp949", "big5", "shift_jis", "mac_roman"])
def test_marks_from_a_wrong_code_page_still_quote(encoding):
    garbled = f"Reed writes, “{FIRST}.” I agree.".encode(encoding).decode("cp1252", "replace")
    assert presented(essay(garbled), FIRST) == [("quoted", True)]


@pytest.mark.parametrize(
    ("sentence", "quotations"),
    [
        ('He said "this is not fair" and "no" to me.', ['"this is not fair"']),
        ("It's the students' view: ‘we don’t like it’, they say.", ["‘we don’t like it’"]),
        ("They want 'more and better schools' for all.", ["'more and better schools'"]),
        ('He said," we go home now" and left.', ['" we go home now"']),
        ('He said "we go home now "and left.', ['"we go home now "']),
        ("He said « we go home now » and left.", ["« we go home now »"]),
        ('"She said "go home now" to us," he wrote.', ['"She said "go home now" to us,"']),
        ('"...and so we left" is the end.', ['"...and so we left"']),
        (
            "“One part is here.\n\n“Another is here.” So.",
            ["“One part is here.\n\n“Another is here.”"],
        ),
        (
            "“One part is here.\n\nAnother is here.” So.",
            ["“One part is here.\n\nAnother is here.”"],
        ),
        ('It is "left open here. Then "a real one here" comes.', ['"a real one here"']),
        ('It is "left open by a slip (Reed, 2019). More.', ['"left open by a slip']),
        ('A stray " mark here.\n\nAnd one more " over there.', []),
        ('A 12" board is shorter than a 14" one.', []),
        ("'Cause nobody listens, I explain. It is the farmers' problem.", []),
        ("'Cause nobody listens it is all the farmers'.", []),
        ("'Specially in town. It is the farmers' problem.", []),
        ("In the '90s we liked rock 'n' roll and the boys' games.", []),
        ("I don 't know why it is the farmers' problem.", []),
    ],
)
def test_quotations(sentence, quotations):
    assert marked(essay(sentence)) == [("quotation", each) for each in quotations]


def test_marks_or_an_indent_around_the_whole_text_quote_nothing():
    assert marked(f'"{OPENING}"\n') == []
    assert marked(OPENING, block_quotes=[(0, len(OPENING))]) == []


@pytest.mark.parametrize("indent", ["    ", "\t", "> ", "  "])
@pytest.mark.parametrize("width", [60, 1000])
def test_an_indented_block_is_a_quotation(indent, width):
    block = textwrap.indent(textwrap.fill(PASSAGE + ". (12)", width), indent)
    text = essay(f"It is explained like this:\n\n{block}")
    assert marked(text) == [("block quote", block.strip())]
    assert presented(text, FIRST[:40]) == [("quoted", True)]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [70, 1000])
def test_first_line_indents_are_no_quotations(between, width):
    paragraphs = [OPENING, f"{PASSAGE} (Reed, 2019).", CLOSING]
    assert not marked(between.join(textwrap.fill("    " + each, width) for each in paragraphs))


CITED = [
    "{} (Reed, 2019).",
    "{}. (Reed & Lane, 2019, p. 12) So it is.",
    "{} (see Reed et al. 2019; Moss 2021).",
    "{} (Reed 12).",
    "{} (Reed: 12).",
    "{} (Reed).",
    "{} (“Tides and Fields”).",
    "{} (World Health Organization, n.d.).",
    "{} (ibid.).",
    "{} [3].",
    "{}.[3, 5] So it is.",
    "{} (www.example.org/tides).",
    "According to Reed, {}.",
    "According to the article, {}.",
    "According to Dr. Reed, {}.",
    "As Reed writes, {}.",
    "However, Reed also points out that {}.",
    "Ann Reed, who studies the coast, explains that {}.",
    "Reed and Lane argue that {}.",
    "Reed (2019) is sure that {}.",
    "The author says that {}.",
    "In the reading, {}.",
    "{}, writes Reed.",
    "The article say that {}.",
    "{} (reed, 2019).",
    "{}（田中, 2019）.",
]
UNCITED = [
    "{}.",
    "{} (Europe).",
    "{} (South Korea).",
    "{} (in 1990).",
    "{} (since March 2019).",
    "{} (Figure 3).",
    "{} (about 30 percent).",
    "{} and the gross domestic product (GDP).",
    "People say that {}.",
    "Engineers say that {}.",
    "Research shows that {}.",
    "Everyone says {}.",
    "According to me, {}.",
    "In this essay, {}.",
    "Planes are fast (Li, 2003). {}. Cars are too [1].",
    "Planes are fast. (Li, 2003) {}.",
]


@pytest.mark.parametrize("frame", CITED + UNCITED)
def test_citations(frame):
    is_cited = frame in CITED
    assert presented(essay(frame.format(PASSAGE))) == [("plain", is_cited)]
    assert presented(essay(frame.format(f"“{PASSAGE}”"))) == [("quoted", is_cited)]


@pytest.mark.parametrize(
    "frame",
    [
        "{} (12).",
        "{} (II.iii.16-19).",
        "She adds that {}.",
        "For Reed, {}.",
        "Reed say {}.",
        "according to reed {}.",
        "{}. The author explains here how it works.",
        "Reed (2019) explains this well. It is simple. {}.",
        "{}. This was said by Reed.",
    ],
)
def test_less_is_enough_to_cite_a_quotation(frame):
    assert presented(essay(frame.format(PASSAGE))) == [("plain", False)]
    assert presented(essay(frame.format(f"“{PASSAGE}”"))) == [("quoted", True)]


@pytest.mark.parametrize("credit", ["— Ann Reed", "(Reed, 2019)", "Source: https://example.org/a"])
def test_a_credit_on_the_next_line_cites_a_quotation(credit):
    assert presented(essay(f"“{PASSAGE}.”\n{credit}")) == [("quoted", True)]


@pytest.mark.parametrize(
    "frame",
    ["According to the World Bank, {}", "{} (Smith, 2019)", "{}.[3] It is so", "{}, said Li"],
)
def test_a_citation_that_was_pasted_along_is_not_the_students(frame):
    pasted = frame.format(FIRST)
    assert presented(essay(pasted + "."), pasted, pasted) == [("plain", False)]
    assert presented(essay(pasted + "."), FIRST, pasted) == [("plain", False)]
    assert presented(essay(f"“{pasted}.”"), pasted, pasted) == [("quoted", False)]
    assert presented(essay(pasted + " (Reed, 2019)."), pasted, pasted) == [("plain", True)]


def test_marks_that_were_pasted_along_are_not_the_students():
    news = f"The town met on Monday to talk about its dykes. “{FIRST},” said Ann Reed. {SECOND}"
    assert presented(essay(news), news, news) == [("plain", False)]
    assert presented(essay(f"Reed says, “{FIRST}.”"), FIRST, news) == [("quoted", True)]
    assert presented(essay(f"As Lane reports, “{news}.”"), news, news) == [("quoted", True)]


def test_a_citation_ends_with_its_sentence():
    text = essay(f"Reed says “{FIRST}.” {SECOND}.")
    assert presented(text, FIRST, PASSAGE) == [("quoted", True)]
    assert presented(text, f" {SECOND}", PASSAGE) == [("plain", False)]


def test_two_students_may_introduce_one_quotation_alike():
    shared = f"In her book about the coast, Ann Reed writes that “{PASSAGE}” (Reed, 2019)"
    assert ("quoted", True) in presented(essay(shared), shared, shared, is_classmate=True)


@pytest.mark.parametrize(
    ("note", "cites"),
    [
        ("Ann Reed, Tides and Fields (Portside: Harbour Press, 2019), 12.", True),
        ("Reed, Tides, 12.", True),
        ("Ibid.", True),
        ("https://example.org/tides", True),
        ("I saw this for myself when we walked there in 2019.", False),
    ],
)
def test_a_footnote_cites_if_it_names_a_source(note, cites):
    text = essay(PASSAGE + ".", "\n\n" + note)
    notes = [(text.index(PASSAGE) + len(PASSAGE) + 1, text.index(note), len(text))]
    assert presented(text, notes=notes) == [("plain", cites)]
    assert marked(text, notes=notes) == [("references", note)] * cites
    for mark, label in [("¹", "¹ "), ("1", "1. "), ("[^1]", "[^1]: "), (" (1)", "(1) ")]:
        typed = essay(f"{PASSAGE}.{mark} So it is.", f"\n\n{label}{note}")
        assert presented(typed) == [("plain", cites)]


ENTRIES = [
    "Reed, A., & Lane, B. (2019). Tides and fields: How drained wetlands change a northern "
    "shoreline. Journal of Muddy Coasts, 12(3), 45-67. https://doi.org/10.1000/182",
    "Reed, Ann, and Ben Lane. “How Drained Wetlands Change a Shoreline.” Journal of Muddy Coasts, "
    "vol. 12, no. 3, 2019, pp. 45-67.",
    "Reed, Ann. 2019. Tides and fields in the north of the country. Portside: Harbour Press.",
    "[1] A. Reed and B. Lane, “How drained wetlands change a shoreline,” J. Muddy Coasts, vol. 12, "
    "pp. 45-67, 2019.",
    "2. Reed A, Lane B. How drained wetlands change a northern shoreline. J Muddy Coasts. "
    "2019;12(3):45-67.",
    "Coastal Trust. (n.d.). Why marshes matter to the towns behind them. Retrieved May 3, 2021, "
    "from https://example.org/marshes",
    "Why marshes matter to the towns behind them. (2021, May 3). Coast News. https://example.org/a",
    "- https://example.org/marshes",
]


@pytest.mark.parametrize("heading", ["", "References\n", "V. What I read\n\n"])
@pytest.mark.parametrize("width", [72, 1000])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_a_reference_list_is_known_by_its_entries(heading, width, between):
    wrapped = [textwrap.fill(entry, width, subsequent_indent="    ") for entry in ENTRIES]
    for listed in (*wrapped, between.join(wrapped)):
        text = essay(f"{PASSAGE}.", f"\n\n{heading}{listed}\n\n{OPENING}")
        assert marked(text) == [("references", heading + listed)]


@pytest.mark.parametrize(
    "prose",
    [
        f"{PASSAGE}, as seen in 2015.",
        f"{FIRST} (Reed, 2019).",
        f"Introduction. {FIRST} (Reed, 2019).",
        f"Reed, A. (2019) argues that {FIRST}.",
        f"Reed, A. (2019). {PASSAGE}. {PASSAGE}. Harbour Press.",
        f"1. {FIRST}, p. 12.",
        f"{PASSAGE}. https://example.org/marshes",
        "However, Sweden joined the union in 1995.",
    ],
)
def test_prose_under_a_heading_is_prose(prose):
    assert marked(essay("So it is.", f"\n\nSources\n\n{prose}")) == []


def test_an_entry_cannot_hide_the_sources_own_sentence():
    dressed = f"\n\nReed, A. (2019). {FIRST}. Harbour Press."
    assert presented(essay("So.", dressed), FIRST)[0][0] == "plain"
    assert presented(essay("So.", dressed), FIRST, essay("No.", dressed)) == [("reference", True)]
    assert presented(essay("So.", dressed), FIRST, f"{FIRST}\n\nBy Reed") == [("reference", True)]


PIECES = [*"\"'“”‘’()[]\n\t .:>¹1", "\n\n", "Reed", "says", "farmers", "a b c", "2019", ENTRIES[2]]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=40).map("".join))
def test_parts_hold_every_word_once(text):
    presentation = Presentation(text)
    edges = [edge for each in presentation.marked for edge in each[:2]]
    assert edges == sorted(edges)
    parts = presentation.parts(0, len(text), MatchedText(text, 0, len(text)))
    joined = "".join(text[part.start : part.end] for part in parts)
    assert [*filter(str.isalnum, joined)] == [*filter(str.isalnum, text)]
