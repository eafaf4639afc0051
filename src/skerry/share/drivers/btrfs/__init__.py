"""The built-in driver: btrfs subvolumes, served by Ganesha and Samba in network namespaces."""
