"""Keeping the other instances of a share like its active one, and switching over to one of them.

This is the machinery under both replicas and migrations, and it has no routes. A sync does not
replay changes. It compares the two sides, and so mends whatever an earlier sync missed.
"""
