"""Networks. Each is one layer 2 segment, and may be joined to a provider's interface."""
