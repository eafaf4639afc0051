"""The pages of Manila."""
