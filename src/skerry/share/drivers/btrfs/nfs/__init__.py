"""Serving shares over NFS, with NFS-Ganesha."""
