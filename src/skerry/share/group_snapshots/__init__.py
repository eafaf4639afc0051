"""Share group snapshots: a snapshot of every share in a group, all taken at one moment."""
