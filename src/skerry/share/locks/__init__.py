"""Resource locks, which keep a share or an access rule from being deleted, or a rule from view."""
