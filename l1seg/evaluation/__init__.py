"""Composite documents, folds, Pk and WindowDiff, and grids of priors."""
