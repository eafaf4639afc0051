"""Shares that are attached to a server, whose guest mounts them through virtiofs.

They change only while the guest is off, so neither verb needs an operation.
"""
