"""Schedules: snapshots and backups at an interval, of which some are kept."""
