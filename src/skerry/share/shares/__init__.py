"""Shares: file systems of a fixed size, which clients mount over NFS or SMB."""
