"""Domains. As in Keystone, each is stored as a project that has no parent."""
