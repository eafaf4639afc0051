"""Quota sets, quota classes and limits. What each row counts for is declared in `tables`."""
