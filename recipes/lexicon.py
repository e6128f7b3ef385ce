"""Count the shipped word list: python -m recipes.lexicon DATA"""

import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path

from l1seg.io.lexicon import LEXICON
from recipes.tagger import read_treebank

SIZE = 20_000


def main(data):
    def records(name):
        return " ".join(json.loads(line)["text"] for line in gzip.open(data / f"{name}.jsonl.gz"))

    def treebank(name):
        sentences = read_treebank(data / f"treebanks/{name}-train.conllu.gz")
        return " ".join(word for sentence in sentences for word, _ in sentence)

    novels = " ".join(path.read_text("utf-8-sig") for path in sorted(data.glob("novels/*.txt")))
    web_and_speech = treebank("ewt") + 3 * f" {treebank('eslspok')}"
    shares, in_lower_case = Counter(), Counter()
    for text in (records("europarl"), records("onestop"), novels, web_and_speech):
        words = re.findall(r"\b[A-Za-z]+\b", text)
        in_lower_case.update(word for word in words if word.islower())
        for word, count in Counter(map(str.lower, words)).items():
            shares[word] += count / len(words)  # each genre weighs the same
    common = [word for word, _ in shares.most_common() if in_lower_case[word] > 1]  # no names
    LEXICON.write_text("\n".join(common[:SIZE]) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
