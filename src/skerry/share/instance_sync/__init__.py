"""Keeping the other instances of a share like its active one.

This is the machinery under both replicas and migrations, and it has no routes. A sync does not
replay changes. It compares the two sides, and so mends whatever an earlier sync missed.
"""
