"""QoS types. No back end can enforce one, so a share type that names one suits no pool."""
