"""Gibbs sampling on arrays. This package needs only NumPy and Numba, and torch for a GPU."""
