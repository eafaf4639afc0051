"""The records behind `skerry explain`: where a resource was placed and why, and its operations."""
