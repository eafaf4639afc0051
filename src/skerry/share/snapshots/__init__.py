"""Snapshots: read-only copies of a share at one moment. Each instance of the share has them all."""
