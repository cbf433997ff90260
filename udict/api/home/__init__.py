"""A user's database and files."""
