"""A module for each syntax that formats share. It cuts a stream into records, so that a broken one costs no other."""
