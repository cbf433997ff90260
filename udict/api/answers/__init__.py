"""Answers from all the evidence, with or without a run."""
