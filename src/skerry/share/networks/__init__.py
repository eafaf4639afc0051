"""Share networks and their subnets, which say where a project's share servers are plugged in."""
