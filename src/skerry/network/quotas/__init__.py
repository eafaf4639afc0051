"""Neutron's quotas."""
