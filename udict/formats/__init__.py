"""Reading, writing and downloading files. This layer knows no database."""
