"""The pages of Keystone."""
