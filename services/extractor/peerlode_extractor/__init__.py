"""Turns files into records, as import jobs."""
