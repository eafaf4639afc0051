"""Share group types, each of which lists the share types that its groups may have."""
