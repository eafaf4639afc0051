"""Backups of shares, in the repository."""
