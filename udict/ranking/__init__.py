"""The one ranker, which turns the candidates of all kinds of evidence into probabilities."""
