"""Shares and guests on real drivers, each beside the bare tools doing the same."""
