"""Cinder: volumes, and what is made of them or attached to them.

From the lowest layer to the highest, its resources are: services, quotas and messages; types and
the scheduler; manageable disks, replicas and attachments; snapshots; volumes; backups, transfers
and groups; group snapshots; and discovery. Snapshots, replicas and attachments are below volumes
because deleting or extending a volume acts on them.
"""
