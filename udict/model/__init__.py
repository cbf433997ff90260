"""A trained model, its files and its cache."""
