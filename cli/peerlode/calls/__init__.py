"""Sends a call for reviewers to the REST API, and shows the result."""
