"""Groups: sets of volumes that are snapshotted, copied and deleted together."""
