"""Glance: disk images."""
