"""The studies behind `experiment`, as units of work and tables of results."""
