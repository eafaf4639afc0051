"""What Cinder has and Skerry does not.

That is backups, consistency groups, clusters, failover and migration to a named host.
"""
