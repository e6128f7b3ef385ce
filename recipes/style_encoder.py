"""Train the encoder's style layers and their probe: python -m recipes.style_encoder DATA

Run `recipes.encoder` first. It needs `transformers`, `torch` and `onnx`, and takes about half an
hour on one core.
"""

import sys
from pathlib import Path

import numpy as np

from l1seg.evidence.encoder import SHIPPED
from recipes import distillation, style_probe
from recipes.encoder import weights_of
from recipes.onnx_graph import Graph
from recipes.style_corpora import CORPORA


def save_layers(model):
    graph, states = Graph(weights_of(model)), "input"
    for number in distillation.STYLE_LAYERS:
        states = graph.layer(states, number)
    graph.save(SHIPPED / "style.onnx", states)


def main(data):
    by_corpus = {name: style_probe.sentences_of(data, name) for name in CORPORA}
    taught = {name: distillation.teacher_vectors(each) for name, each in by_corpus.items()}
    means = {
        name: np.array([words.mean(axis=0, dtype=np.float32) for words in each])
        for name, each in taught.items()
    }
    direction = style_probe.fit(by_corpus, means).weights
    mean, matrix = distillation.projection(np.concatenate(list(means.values())), direction)
    states, targets = [], []
    for name, sentences in by_corpus.items():
        for sentence, words in zip(sentences, taught[name], strict=True):
            shared, word_of_piece = distillation.shared_states(sentence)
            states.append(shared)
            targets.append(((words - mean) @ matrix)[word_of_piece].astype(np.float16))
    save_layers(distillation.distil(states, targets))
    style_probe.main(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
