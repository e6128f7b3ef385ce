"""Timings and accuracy figures. docs/speed.md and docs/accuracy.md give the commands."""
