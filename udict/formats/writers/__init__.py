"""File formats that udict writes."""
