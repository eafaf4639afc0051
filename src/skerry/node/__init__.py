"""One running Skerry: its configuration, how its services are put together, start-up and exit."""
