"""Backups: one stream of rows from either deployment, which restores into either."""
