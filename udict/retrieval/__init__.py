"""Finding translations in the shared space."""
