"""Sparse matrices, stored arrays and measures."""
