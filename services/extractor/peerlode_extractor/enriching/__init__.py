"""Finds people's pages on the web, reads them, and hands what they say to the disambiguator."""
