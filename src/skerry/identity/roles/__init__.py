"""Roles, of which the four built-in ones imply each other."""
