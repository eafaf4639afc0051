"""The ledger: what a built-in driver remembers of each share server and of the data on it.

It is kept apart from the database, in the back end's own directory, because it also has the
servers, shares and snapshots that are not managed.
"""
