"""Tokens, sentences, tags and tag sets."""
