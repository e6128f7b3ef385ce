"""A scan's report: its stored essays, the teacher's decisions applied to them, and the pages."""
