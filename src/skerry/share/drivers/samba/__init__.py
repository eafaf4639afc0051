"""A Samba that an administrator configured: reading its shares, and changing who reaches them.

`testparm` says what it serves. Its files are read only to find the line that must change.
"""
