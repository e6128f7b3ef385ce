"""How well reference lists are known without their headings: python -m benchmarks.references DATA

A heading serves as the label, and is taken out before the text is looked at.
"""

import re
import sys

from benchmarks.data import records
from l1seg.patchwriting.presentation import Presentation
from l1seg.patchwriting.spans import overlapping

HEADING = re.compile(r"(?im)^\s*(?:references?|works cited|bibliography|literature cited)\s*:?\s*$")


def measure(rows):
    lines = known = words = mistaken = 0
    for row in rows:
        body, *lists = HEADING.split(row["text"])
        if not lists:
            continue
        text = "\n".join([body, *lists])
        references = [each for each in Presentation(text).marked if each.kind == "references"]
        for line in re.finditer(r"\S.*", text):
            is_reference = bool(overlapping(references, *line.span()))
            if line.start() < len(body):
                words += len(line[0].split())
                mistaken += is_reference * len(line[0].split())
            elif re.search(r"\b(?:19|20)\d\d", line[0]):
                lines += 1
                known += is_reference
    return f"{known / lines:.1%} of {lines:,} lines | {mistaken / words:.2%} of {words:,} words"


if __name__ == "__main__":
    print("MICUSP, odd-numbered |", measure(records(sys.argv[1], "micusp")[1::2]))
    print("USE |", measure(records(sys.argv[1], "use")))
