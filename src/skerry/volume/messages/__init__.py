"""User messages, which tell a project why an accepted request failed later."""
