"""What Cinder has and Skerry does not.

That is consistency groups, clusters, failover and migration to a named host.
"""
