"""How much each pool and share has held over time, and when a pool would be full."""
