"""What volumes and shares have in common: types, pools, and the routes for both."""
