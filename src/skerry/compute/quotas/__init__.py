"""Quota sets and quota classes."""
