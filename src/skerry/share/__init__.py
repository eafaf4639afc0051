"""Manila: shared file systems.

Each resource has a folder, and imports only the resources before it in this list: share servers,
share networks, security services, shares, snapshots, access rules, replicas, migrations, share and
snapshot instances, export locations, share types, group types, groups and group snapshots.

They all build on `tables` (the rows), `scheduler` (choosing a pool), `instance_sync` (keeping the
instances of one share alike) and `drivers`.
"""
