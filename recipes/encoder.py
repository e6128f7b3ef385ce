"""Make the encoder's shared layers from all-MiniLM-L6-v2: python -m recipes.encoder

Nothing is trained here. It needs `transformers`, `torch` and `onnx`.
"""

import numpy as np
from transformers import AutoModel, AutoTokenizer

from l1seg.evidence.encoder import MOST_PIECES, SHIPPED
from recipes.onnx_graph import Graph, quantised

BASE = "sentence-transformers/all-MiniLM-L6-v2"
SHARED_LAYERS = 3  # these align rewordings better than all six do


def weights_of(model):
    return {name: value.float().numpy() for name, value in model.state_dict().items()}


def main():
    SHIPPED.mkdir(exist_ok=True)
    vocabulary = AutoTokenizer.from_pretrained(BASE).get_vocab()
    lines = "".join(f"{piece}\n" for piece in sorted(vocabulary, key=vocabulary.get))
    (SHIPPED / "vocabulary.txt").write_bytes(lines.encode())
    weights = weights_of(AutoModel.from_pretrained(BASE))
    embeddings = weights["embeddings.word_embeddings.weight"]
    rows, scales = quantised(embeddings, 127)
    centre = embeddings[vocabulary["the"] :].mean(axis=0)  # words follow the marks and letters
    np.savez(SHIPPED / "embeddings.npz", rows=rows, scales=scales[:, None], centre=centre)
    graph = Graph(weights)
    states = graph.add_places("input", MOST_PIECES)
    for number in range(SHARED_LAYERS):
        states = graph.layer(states, number)
    graph.save(SHIPPED / "meaning.onnx", states)


if __name__ == "__main__":
    main()
