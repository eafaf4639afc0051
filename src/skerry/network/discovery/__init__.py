"""Neutron's versions and extensions."""
