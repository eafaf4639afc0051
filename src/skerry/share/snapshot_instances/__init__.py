"""Snapshot instances: a snapshot's copy on each instance of its share, for administrators."""
