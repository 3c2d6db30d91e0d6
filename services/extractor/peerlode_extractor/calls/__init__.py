"""Reads the files of a call for reviewers, in memory. The command and the API share it."""
