"""Guests: the virtual machines that a server runs as. Operations reach a hypervisor through here.

A server normally has one guest. A resize, a rebuild or a rescue never changes that guest in place,
but builds a second one beside it. Until the old one is deleted, the change can be undone.
"""
