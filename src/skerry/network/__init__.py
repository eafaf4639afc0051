"""Neutron.

Its resources, from the lowest layer to the highest: security groups, networks and subnets, ports,
routers, floating IPs.
"""
