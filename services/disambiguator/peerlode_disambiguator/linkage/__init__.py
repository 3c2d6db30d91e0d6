"""Which records are one paper, and which spellings one venue. Every answer depends on the set alone, not its order."""
