"""The service catalog: Skerry's own entries, and those that an administrator has added."""
