"""Nova: servers and flavors."""
