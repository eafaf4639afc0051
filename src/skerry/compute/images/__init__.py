"""Nova's proxy for Glance's images, which older clients still read."""
