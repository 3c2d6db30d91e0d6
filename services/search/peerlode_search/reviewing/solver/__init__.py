"""Assigns reviewers to papers, on SciPy's HiGHS and maximum flow. It takes arrays, and knows nothing of people."""
