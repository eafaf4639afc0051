"""Roles, and the rules by which one implies another."""
