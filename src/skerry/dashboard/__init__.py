"""The web interface. It is a client of the API's routes, so it repeats none of their rules."""
