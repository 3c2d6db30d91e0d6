"""A module for each format: `recognises(line)` and `read(lines)`."""
