"""The libvirt driver, which runs each guest as a domain. It needs the extra `skerry[libvirt]`."""
