"""Training, storing and opening runs."""
