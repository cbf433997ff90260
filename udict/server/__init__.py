"""`udict serve`: a JSON API and two pages, over `udict.Lookup` and the functions for verdicts."""
