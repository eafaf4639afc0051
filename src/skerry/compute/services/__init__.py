"""Compute services, one for each host, and the availability zones that they make up."""
