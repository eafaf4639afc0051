"""Keystone: tokens, projects, users and roles."""
