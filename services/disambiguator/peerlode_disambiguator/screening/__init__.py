"""Finds the people that a call for reviewers names, and what ties them."""
