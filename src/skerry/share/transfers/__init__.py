"""Transfers, by which a share and its snapshots go to another project."""
