"""What every service stands on: records, operations, quota, errors and events."""
