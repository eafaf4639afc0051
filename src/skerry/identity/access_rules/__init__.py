"""Access rules, which limit an application credential to some requests."""
