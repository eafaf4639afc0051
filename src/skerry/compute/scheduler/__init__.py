"""The scheduler, which chooses a server's host. Its filters and weighers are in `placement`."""
