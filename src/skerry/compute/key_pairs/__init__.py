"""Key pairs: the SSH public keys and the certificates that a user can put into a new server."""
