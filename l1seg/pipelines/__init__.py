"""The Dask graphs, cluster set-up and resuming. Only this package imports Dask."""
