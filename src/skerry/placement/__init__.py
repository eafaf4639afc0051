"""The scheduler that chooses a pool or a host: pure functions that all three services use."""
