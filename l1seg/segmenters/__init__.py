"""Span scores, the search over them, and the named models."""
