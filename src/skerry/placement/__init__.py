"""Choosing a pool or a host. Pure functions, shared by volumes, shares and servers."""
