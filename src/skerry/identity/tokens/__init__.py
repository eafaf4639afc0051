"""Tokens, which are stored only as hashes and deleted when a right is taken away."""
