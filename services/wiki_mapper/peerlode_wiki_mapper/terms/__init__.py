"""Term extraction: part-of-speech tags, the three filters, and C-value."""
