"""Key pairs: the SSH public keys that a user can put into a new server."""
