"""Serving shares over SMB, which Manila calls CIFS, with Samba."""
