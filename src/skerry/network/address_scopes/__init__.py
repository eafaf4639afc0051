"""Address scopes. The pools of one do not overlap, and routers translate nothing within it."""
