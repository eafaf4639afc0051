"""Backups: copies of a volume at one instant, in the repository of `skerry.backup`."""
