"""Consoles: a server's screen (VNC), its serial port and its console log."""
