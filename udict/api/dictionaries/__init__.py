"""Reading the stored dictionaries."""
