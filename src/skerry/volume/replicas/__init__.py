"""Replication: a copy of a volume in another pool, which is synced at an interval.

A replica has no routes. A volume gets one from its type, and a new volume can be created from it.
"""
