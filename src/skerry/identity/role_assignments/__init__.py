"""Role assignments: who holds which role on a project, a domain or the whole cloud."""
