"""Evidence of L1: its interface, n-grams, language models, calibration and familiarity."""
