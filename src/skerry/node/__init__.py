"""One running Skerry: its configuration, its wiring, and how it starts and stops."""
