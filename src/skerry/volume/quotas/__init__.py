"""Quotas and limits. A volume type's quota is stored under its id, and shown under its name."""
