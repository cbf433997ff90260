"""Texts and their translations: splitting them into words, aligning these, and learning vectors from them."""
