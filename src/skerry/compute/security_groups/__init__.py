"""Nova's proxy for Neutron's security groups, and the groups that a server is in."""
