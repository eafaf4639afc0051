"""Transfers, which hand a volume to whichever project presents the transfer's key."""
