"""An OpenStack-compatible cloud that starts with one command."""
