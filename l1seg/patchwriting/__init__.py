"""Source alignment, style hints and exclusions."""
