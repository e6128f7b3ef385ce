"""The studies behind `experiment`. Each plans a graph of tasks that ends in tables and figures."""
