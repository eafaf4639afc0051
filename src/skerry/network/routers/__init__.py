"""Routers, which join subnets to each other and to an external network."""
