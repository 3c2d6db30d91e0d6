"""Answers questions about the network, each with the papers and topics that earned the answer."""
