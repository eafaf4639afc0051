"""Secrets with which a program acts for a user on one project, with some of that user's roles."""
