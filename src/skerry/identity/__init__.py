"""Keystone: tokens, domains, projects, users, roles and application credentials."""
