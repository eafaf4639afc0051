"""Diagnostics: what a server's guest has used of its processors, memory, disks and ports."""
