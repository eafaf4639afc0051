"""The `linux` driver: ordinary file servers, managed over SSH with nothing installed on them.

A machine is a share server, and a share is a directory that the kernel's NFS server or Samba
exports. The machine's own files say what it serves, so it needs nothing of Skerry's to go on, and
managing or unmanaging changes nothing on it. Skerry records only which export each id stands for,
and how it last left that export.
"""
