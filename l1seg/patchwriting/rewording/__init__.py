"""Rewording: passages that follow another text's sentences in other words.

Static vectors choose the pairs of sentences that are worth encoding (`candidates`), the encoder's
vectors align each pair (`alignment`), and neighbouring pairs join into a passage (`passages`).
"""
