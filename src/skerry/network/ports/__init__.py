"""Ports: a MAC address and fixed IPs on a network, and the devices that are bound to them."""
