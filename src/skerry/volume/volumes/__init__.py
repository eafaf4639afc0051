"""Volumes: block devices, each a disk in one pool. Entries of the image cache are volumes too."""
