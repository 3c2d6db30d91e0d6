"""The public profile topic."""
