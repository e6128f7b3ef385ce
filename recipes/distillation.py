"""Teach the encoder's style layers to describe a sentence as roberta-base does.

The teacher's word vectors tell learners' English from published English far better than the
encoder's own, and cost ten times as much. The student learns their main components, and the one
direction in them that separates the two.
"""

from collections import defaultdict

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from l1seg.evidence.encoder import MOST_PIECES, piece_states, windows, word_pieces
from recipes.encoder import BASE, SHARED_LAYERS
from recipes.style_probe import WORD_OR_MARK

TEACHER, TEACHER_LAYERS = "FacebookAI/roberta-base", 7
STYLE_LAYERS = range(SHARED_LAYERS, SHARED_LAYERS + 2)
COMPONENTS = 96
EPOCHS, BATCH_PIECES, LEARNING_RATE = 2, 640, 6e-4


def batches_of_one_length(lengths, pieces):
    """Lists of indices. Sentences of one length need no padding."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length, indices in sorted(by_length.items()):
        size = max(1, pieces // length)
        yield from (indices[at : at + size] for at in range(0, len(indices), size))


@torch.inference_mode()
def teacher_vectors(sentences):
    """For each sentence, the teacher's state at the first piece of each word, (words, 768)."""
    model = AutoModel.from_pretrained(TEACHER, num_hidden_layers=TEACHER_LAYERS).eval()
    encoded = AutoTokenizer.from_pretrained(TEACHER)(sentences, return_offsets_mapping=True)
    vectors = [None] * len(sentences)
    for batch in batches_of_one_length(map(len, encoded.input_ids), 1024):
        states = model(torch.tensor([encoded.input_ids[i] for i in batch])).last_hidden_state
        for index, own in zip(batch, states[:, 1:-1].half().numpy(), strict=True):
            piece_ends = [end for _, end in encoded.offset_mapping[index][1:-1]]
            word_starts = [word.start() for word in WORD_OR_MARK.finditer(sentences[index])]
            vectors[index] = own[np.searchsorted(piece_ends, word_starts, side="right")]
    return vectors


def shared_states(sentence):
    """The frozen layers' output, and the word that each piece between the two ends belongs to."""
    pieces = [word_pieces(word) for word in WORD_OR_MARK.findall(sentence)]
    words = np.repeat(np.arange(len(pieces)), [len(each) for each in pieces])
    return piece_states(windows(pieces)[0]).astype(np.float16), words[: MOST_PIECES - 2]


def projection(sentence_vectors, direction):
    """The mean and the matrix that turn the teacher's vectors into the student's targets.

    The first target is the score along `direction`, with variance 1 over sentences. The others are
    the principal components, with variances that add up to 1.
    """
    mean, deviations = sentence_vectors.mean(axis=0), sentence_vectors.std(axis=0)
    standard = (sentence_vectors - mean) / deviations
    variances, axes = np.linalg.eigh(standard.T @ standard / len(standard))
    variances, axes = variances[-COMPONENTS:], axes[:, -COMPONENTS:]
    # Half whitened, so that the few largest components, which are topics, do not take over.
    axes = axes / variances**0.25 / np.sqrt(np.sqrt(variances).sum())
    direction = np.array(direction) / (sentence_vectors @ direction).std()
    return mean, np.column_stack([direction, axes / deviations[:, None]]).astype(np.float32)


def distil(states, targets, epochs=EPOCHS):
    """Train the style layers, and return the whole model.

    For each sentence, `states` has the frozen layers' output, (pieces, 384), and `targets` what
    each piece between the two ends should give, (pieces - 2, targets).
    """
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    model = AutoModel.from_pretrained(BASE).eval()  # that is, without dropout
    layers = model.encoder.layer[STYLE_LAYERS.start : STYLE_LAYERS.stop]
    head = torch.nn.Linear(model.config.hidden_size, targets[0].shape[1])
    torch.nn.init.normal_(head.weight, std=0.005)
    trained = [*layers.parameters(), *head.parameters()]
    optimiser = torch.optim.AdamW(
        trained, LEARNING_RATE, (0.9, 0.98), weight_decay=0.05, fused=True
    )
    steps = epochs * len(list(batches_of_one_length(map(len, states), BATCH_PIECES)))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 150, 1 - step / steps)
    )
    for _ in range(epochs):
        order = rng.permutation(len(states))
        batches = list(batches_of_one_length((len(states[i]) for i in order), BATCH_PIECES))
        for number in rng.permutation(len(batches)):
            chosen = order[batches[number]]
            hidden = torch.from_numpy(np.stack([states[i] for i in chosen])).float()
            wanted = torch.from_numpy(np.stack([targets[i] for i in chosen])).float()
            for layer in layers:
                hidden = layer(hidden)
            errors = head(hidden[:, 1:-1]) - wanted
            # A sentence's mean is what is used, but each word's own target teaches far more.
            loss = errors.mean(dim=1).square().sum(-1).mean() + 0.2 * errors.square().sum(-1).mean()
            optimiser.zero_grad()
            (loss * errors[..., 0].numel() / BATCH_PIECES).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
    return model
