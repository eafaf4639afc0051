"""Shares that are attached to a server through virtiofs, which no host has."""
