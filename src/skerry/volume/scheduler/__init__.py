"""Choosing a pool for a volume, from its zone, its type, its hints and the free space."""
