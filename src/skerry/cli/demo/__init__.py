"""`skerry demo`."""
