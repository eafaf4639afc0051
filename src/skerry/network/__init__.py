"""Neutron.

Its resources, from the lowest layer to the highest: subnet pools, security groups, networks and
subnets, ports, routers, floating IPs, port forwardings.
"""
