"""Share replicas: read-only copies of a share in other pools, of which one can be promoted.

The API also lists the share's own instance, as the active replica. `instance_sync` does the
copying.
"""
