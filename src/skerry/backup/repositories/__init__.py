"""The repository's protocol, with restic and a simulation behind it."""
