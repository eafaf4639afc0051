"""What the commands and the dashboard share as clients of the public API."""
