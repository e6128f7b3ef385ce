"""Documents, the readers that make them, and the Parquet store."""
