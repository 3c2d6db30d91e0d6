"""The network: source records, papers, venues, and who is who (ArnetMiner, section 5)."""
