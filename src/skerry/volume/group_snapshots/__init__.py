"""Group snapshots: a snapshot of every volume of a group, all taken at one instant."""
