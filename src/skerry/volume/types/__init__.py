"""Volume types with their extra specs and QoS specs, projects' default types, and group types."""
