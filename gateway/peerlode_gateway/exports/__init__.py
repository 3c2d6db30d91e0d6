"""Papers, people and graphs in the formats of other programs, written a piece at a time."""
