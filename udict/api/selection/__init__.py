"""Choosing the pairs of a data set or a run."""
