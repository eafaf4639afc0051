"""Volume types with their extra specs, QoS specs and encryption; default types; group types."""
