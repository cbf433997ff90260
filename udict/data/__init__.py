"""Words, vectors and pairs in memory: scoring, selecting and splitting them."""
