"""Usage: for how many hours each project's servers existed, and with which sizes."""
