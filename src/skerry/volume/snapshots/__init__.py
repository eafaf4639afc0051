"""Snapshots: read-only copies of a volume at one instant, kept in the volume's pool."""
