"""From vectors and pairs to a judged model, with no database."""
