"""The `peerlode` command: the one place that wires the services together."""
