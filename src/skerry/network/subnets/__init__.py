"""Subnets: the address ranges of a network, with their gateways and DHCP options."""
