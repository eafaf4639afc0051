"""The driver that keeps each volume as a sparse raw file, and clones by reflink where it can."""
