"""Interfaces: attaching ports to an existing server, and detaching them.

Their operations own the interface and not the server, so that several can run at the same time.
"""
