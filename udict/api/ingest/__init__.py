"""Adding dictionaries and vectors to a home."""
