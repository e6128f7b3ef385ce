"""The scan: its index, matching, groups, detectors, state and decisions."""
