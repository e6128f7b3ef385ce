"""What the author's other files say about an essay: its drafts, and its voice."""
