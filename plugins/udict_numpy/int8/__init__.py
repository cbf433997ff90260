"""Exact search whose first pass is in 8-bit integers. Importing its modules imports Numba."""
