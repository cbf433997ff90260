"""File formats: bytes in, tables out. Readers know no database."""
