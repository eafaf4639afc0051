"""This machine: programs, daemons, namespaces, mounts and disk images."""
