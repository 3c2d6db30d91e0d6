"""A module for each group of commands. All but `convert` and `serve` work through the REST API."""
