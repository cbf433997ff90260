"""The sample that `udict demo` runs on; see README.md here."""
