"""Writes docs/reference from the code. Nothing that runs a cloud imports it."""
