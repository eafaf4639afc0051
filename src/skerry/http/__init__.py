"""Routes, microversions, paging and error replies, written once for every service."""
