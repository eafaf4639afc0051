"""Real Keystone, Cinder and Manila on loopback, with their no-op drivers."""
