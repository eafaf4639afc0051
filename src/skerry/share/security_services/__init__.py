"""Security services: the directory servers that a share network's servers authenticate with.

A tenant names them, so only a share server connects to them, from its own network.
"""
