"""Keystone.

Its resources, from the lowest layer to the highest: the catalog and roles, projects, domains and
users, role assignments and tokens, application credentials.
"""
