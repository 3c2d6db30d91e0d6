"""Finds experts, with the papers and topics that earned each rank."""
