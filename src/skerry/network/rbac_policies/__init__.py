"""RBAC policies, by which a project lets another use its networks, groups, pools and scopes."""
