"""Projects, which own resources and may nest."""
