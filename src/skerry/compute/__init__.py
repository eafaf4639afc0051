"""Nova: servers, and the flavors, key pairs and groups that they are made with."""
