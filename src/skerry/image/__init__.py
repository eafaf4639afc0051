"""Glance: the disk images that servers and volumes are created from.

From the lowest layer to the highest, its resources are images, and then members and discovery.
"""
