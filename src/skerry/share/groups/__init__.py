"""Share groups: sets of shares in one pool, of which snapshots can be taken together."""
