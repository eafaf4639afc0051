"""Choosing the pool for a new share, replica or group, in the transaction that accepts it."""
