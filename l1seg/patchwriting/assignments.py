"""Whether wording that students share reads as the assignment's.

The answer never depends on how many share it, so one more copier cannot excuse a passage.
"""

import re

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.prepared import Prepared

_WORK = r"(?:essay|paragraph|paper|report|letter|response|answer|summary|composition|assignment)"
_OPENING = r"^\W*(?:(?:please|then|now|first|finally|in\ [^,.]{1,60}),?\ )?"
_TASK_VERB = (
    r"(?:write|compose|include|use|give|provide|support|justify|take|state|choose|read|answer|refer"
    r"|argue|compare|consider|imagine|think|tell|identify|outline|reflect|be\ sure|make\ sure)\b"
)
_INSTRUCTION = re.compile(
    rf"""{_OPENING} (?:discuss|explain|describe|summari[sz]e|evaluate|analy[sz]e|cite|submit
                      |compare\ and\ contrast)\b
       | {_OPENING} {_TASK_VERB} .{{0,80}}?
           \b(?:{_WORK}|words|examples|reasons|evidence|sources|readings?|position)\b
       | \b(?:do\ you\ agree\ or\ disagree|to\ what\ extent\b.*\?|why\ or\ why\ not\?)
       | \byour\ {_WORK}\ (?:should|must|will)\b | \b\d{{3,4}}\ words\b
       | \b(?:is|are)\ (?:entirely\ |all\ )?my\ own\ (?:original\ )?work\b
       | \bunauthori[sz]ed\ (?:aid|help|assistance)\b | \bacademic\ (?:integrity|honesty)\ policy\b
       | ^\W*(?:prompt|task|question|topic|instructions?|assignment|due(?:\ date)?)\ ?\d*\ ?:""",
    re.I | re.X,
)
# Further on in an essay, a question or a bare imperative is more likely to be rhetoric.
_OPENING_TASK = re.compile(rf"{_OPENING} {_TASK_VERB} | \?\W?$", re.I | re.X)

_LONGEST_SENTENCE = 600  # characters that are searched
_HEAD_WORDS = 20  # a name, a course and a title may come before the question
_LONGEST_RESTATEMENT = 40  # words
_LONGEST_BACKGROUND, _LONGEST_AFTERWORD = 60, 25  # words before and after an instruction


def assignment_end(essay: Prepared, words: slice, is_new: Array) -> int:
    """How far into a shared stretch the assignment's wording goes, or else the stretch's start.

    It runs to the last instruction. A sentence or two with which a longer essay opens are taken
    whole, for the question restated.

    Parameters
    ----------
    words
        The stretch.
    is_new
        False for each word of the essay that only repeats others, and so adds no length.
    """
    is_at_head = words.start <= _HEAD_WORDS
    is_short = np.count_nonzero(is_new[words]) <= _LONGEST_RESTATEMENT
    if is_at_head and is_short and 2 * (words.stop - words.start) <= len(is_new):
        return int(words.stop)

    bounds, end = essay.sentence_bounds, words.start
    inner = np.unique(bounds[(bounds > words.start) & (bounds < words.stop)]).tolist()
    for first, last in zip([words.start, *inner], [*inner, words.stop], strict=True):
        if first - end > _LONGEST_BACKGROUND:
            break
        text = essay.text[essay.starts[first] : essay.ends[last - 1] + 2]
        sentence = " ".join(text[:_LONGEST_SENTENCE].split())
        if _INSTRUCTION.search(sentence) or (is_at_head and _OPENING_TASK.search(sentence)):
            end = last
    # What follows the instructions to the very end of an essay is its answer, however short.
    is_afterword = end > words.start and words.stop - end <= _LONGEST_AFTERWORD
    return int(words.stop if is_afterword and words.stop < len(is_new) else end)
