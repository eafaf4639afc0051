"""Host aggregates: named sets of hosts, whose metadata gives zones and guides the scheduler."""
