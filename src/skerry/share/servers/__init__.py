"""Share servers: the file servers that export shares, each on one network.

One is created when a share first needs it, and deleted once it has been idle for a while.
"""
