"""The service catalog, which is fixed."""
