"""The thesis's method, and the published ones that it is compared with."""
