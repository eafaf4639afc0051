"""Disks in a pool that belong to no volume or snapshot, and that can be managed as either."""
