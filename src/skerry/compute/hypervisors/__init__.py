"""Hypervisors: what each compute host runs, and how much of it is in use."""
