"""Limits: a project's quotas and their use, with those of its network."""
