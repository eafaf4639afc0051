"""Migrations: the record of each resize and cold migration. The verbs are in `servers/`."""
