"""Migrations: the record of each move of a server. The verbs are in `servers/`."""
