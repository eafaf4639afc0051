"""Subnet pools: prefixes from which subnets get ranges that do not overlap."""
