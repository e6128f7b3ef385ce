"""Timings and accuracy figures. docs/results.md gives the commands."""
