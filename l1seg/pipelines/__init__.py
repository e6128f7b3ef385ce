"""Where work runs, and each command's Dask graph. Only this package imports Dask."""
