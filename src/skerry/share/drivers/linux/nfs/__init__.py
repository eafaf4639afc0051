"""The kernel's NFS server: the files in /etc, and `exportfs`."""
