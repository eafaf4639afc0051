"""User messages, which tell a project why a request failed after it had been accepted."""
