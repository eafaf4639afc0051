"""Ports that this machine or one of its processes uses, for the `skerry net` commands."""
