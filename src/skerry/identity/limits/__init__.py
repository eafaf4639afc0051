"""Unified limits. Glance's quotas are set here, and the other services have routes of their own."""
