"""Making a share behave like a disk of its size, which a quota group alone does not.

btrfs charges a whole extent for as long as a file uses any part of it. What a subvolume is charged
beyond its files' own blocks is called overhead here, and a daemon keeps each limit that much above
the size (`limits.py`). `statfs` on a subvolume describes the whole file system, so Ganesha's calls
of it are answered in the kernel's place (`statfs.py`). The driver (`../sizing.py`) tells both
programs the sizes through files (`records.py`).

The two programs outlive Skerry and its upgrades. They import only the standard library and the
modules of Skerry that do the same, and the format of the files must not change.
"""
