"""Metadata definitions, from which Horizon offers the properties of images and flavors."""
