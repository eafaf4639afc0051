"""Several nodes as one cloud: who is there, locks that they share, and calls between them."""
