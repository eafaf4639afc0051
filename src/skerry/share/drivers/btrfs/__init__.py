"""The built-in driver: btrfs subvolumes, served by Ganesha and Samba in network namespaces.

Each share server is a network namespace with its own daemons, and a file system of its own in each
pool. A share is a subvolume with a quota. What an administrator set up by hand, and Skerry then
managed, is called foreign.
"""
