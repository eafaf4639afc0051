"""Flavors: the sizes that a server can have, with their extra specs and access lists."""
