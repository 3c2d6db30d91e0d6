"""Reads the files of a call for reviewers into the REST API's shapes, and shows the results."""
