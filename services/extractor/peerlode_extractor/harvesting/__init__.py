"""Fetches papers from OpenAlex and Crossref."""
