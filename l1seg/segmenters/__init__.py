"""Segmenters: their interface, span scores, the two searches over them, and the five methods."""
