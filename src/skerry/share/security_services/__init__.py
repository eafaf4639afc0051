"""Security services: the directory servers that a share network's servers authenticate with.

Skerry stores their addresses and passwords, and never connects to them itself.
"""
