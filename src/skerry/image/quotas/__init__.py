"""Limits on a project's images. As in Glance, they are set through Keystone."""
