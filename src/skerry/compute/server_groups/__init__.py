"""Server groups: servers that must share a host (affinity) or must not (anti-affinity)."""
