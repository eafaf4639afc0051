"""Guests as libvirt domains. It needs the extra `skerry[libvirt]`."""
