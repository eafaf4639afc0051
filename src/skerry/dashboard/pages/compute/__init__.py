"""The pages of Nova and Glance."""
