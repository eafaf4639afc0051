"""External events, by which another service tells Nova that something of a server changed."""
