"""Whether wording that students share reads as the assignment's.

The answer never depends on how many share it, so one more copier cannot excuse a passage.
"""

import re

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.prepared import Prepared

_TASK = r"(?:essay|paragraph|paper|report|letter|response|answer|summary|composition|assignment)"
_INSTRUCTION = re.compile(
    rf"""^\W*(?:(?:please|then|now|first|finally|in\ [^,.]{{1,60}}),?\ )?
           (?:discuss|explain|describe|summari[sz]e|evaluate|analy[sz]e|compare\ and\ contrast|cite
             |submit|(?:write|compose|include|use|give|provide|support|justify|take|state|choose
               |read|answer|refer|be\ sure|make\ sure|remember)\b.{{0,80}}?
               \b(?:{_TASK}|words|examples?|reasons|evidence|sources|readings?|position|questions?)
           )\b
       | \b(?:do\ you\ agree\ or\ disagree|to\ what\ extent\b.*\?|why\ or\ why\ not\?)
       | \byour\ {_TASK}\ (?:should|must|will)\b | \b\d{{3,4}}\ words\b
       | \b(?:is|are)\ (?:entirely\ |all\ )?my\ own\ (?:original\ )?work\b
       | \bunauthori[sz]ed\ (?:aid|help|assistance)\b | \bacademic\ (?:integrity|honesty)\ policy\b
       | ^\W*(?:prompt|task|question|topic|instructions?|assignment|due(?:\ date)?)\ ?\d*\ ?:""",
    re.I | re.X,
)
_LONGEST_SENTENCE = 600  # characters
_LONGEST_BACKGROUND = 60  # words that may lead up to an instruction without being one
_HEAD_WORDS = 20  # a name, a course and a title come before the question
_LONGEST_RESTATEMENT = 35  # words


def assignment_end(essay: Prepared, words: slice, is_new: Array) -> int:
    """How far into a shared stretch the assignment's wording goes, or the stretch's start.

    It runs to the last instruction or, at the head of the essay, to the last question. A sentence
    or two with which an essay opens are taken whole for the question restated. `is_new` is false
    for the words that only repeat others, which do not make a stretch longer.
    """
    is_at_head = words.start <= _HEAD_WORDS
    bounds = essay.sentence_bounds
    inner = bounds[(bounds > words.start) & (bounds < words.stop)].tolist()
    end = words.start
    for first, last in zip([words.start, *inner], [*inner, words.stop], strict=True):
        if first - end > _LONGEST_BACKGROUND:
            break
        text = essay.text[essay.starts[first] : essay.ends[last - 1] + 2]
        sentence = " ".join(text[:_LONGEST_SENTENCE].split())
        if (is_at_head and "?" in sentence[-2:]) or _INSTRUCTION.search(sentence):
            end = last
    is_short = np.count_nonzero(is_new[words]) <= _LONGEST_RESTATEMENT
    has_more = 2 * (words.stop - words.start) <= len(is_new)
    return words.stop if is_at_head and is_short and has_more else end
