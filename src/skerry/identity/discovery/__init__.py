"""Keystone's version documents."""
