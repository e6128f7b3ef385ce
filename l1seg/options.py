"""The choices that commands offer. Light to import, so that `--help` is quick."""

from typing import Literal

SentenceMode = Literal["auto", "lines"]
TokenMode = Literal["auto", "raw"]
Tagset = Literal["penn", "claws2"]
Unit = Literal["sentence", "clause"]
Overlap = Literal["keep", "resolve"]
Classifier = Literal["ngrams", "cross-entropy"]
SmoothingMethod = Literal["kneser-ney", "witten-bell", "absolute", "good-turing"]
Protocol = Literal["strict", "paper"]
Authors = Literal["auto", "folders", "files"]
