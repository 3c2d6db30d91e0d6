"""Matches manuscripts with reviewers."""
