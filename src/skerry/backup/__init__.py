"""The repository that holds the backups of volumes, shares and the cloud's own records."""
