"""The machinery that every service uses: tables, operations, quota, errors and events."""
