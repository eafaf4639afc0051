"""Attachments, each of which lets one consumer use a volume.

A consumer is either a server of this cloud, whose attachments the compute service makes, or an
external one, which connects over iSCSI or NBD.
"""
