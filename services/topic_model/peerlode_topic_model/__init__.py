"""Author-Conference-Topic models of the network (ArnetMiner, section 6)."""
