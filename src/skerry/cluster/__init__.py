"""Running several nodes as one cloud: membership, heartbeats, shared locks and RPC."""
