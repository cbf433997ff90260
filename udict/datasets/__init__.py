"""Selecting, weighting and splitting translation pairs."""
