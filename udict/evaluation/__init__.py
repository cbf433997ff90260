"""Scoring a model, and comparing two."""
