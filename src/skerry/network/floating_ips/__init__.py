"""Floating IPs: external addresses that a router translates to and from a port's."""
