"""Server groups: servers that are to share a host (affinity), or not to (anti-affinity)."""
