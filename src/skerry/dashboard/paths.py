"""Where the dashboard is served."""

ROOT = "/dashboard"
