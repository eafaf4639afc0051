"""Deciding a server's virtual hardware: its devices, its disks and its ports.

This checks requests and reserves what they need. It never calls a hypervisor.
"""
