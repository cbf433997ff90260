"""What a run gives: translations, scores, exports and reports."""
