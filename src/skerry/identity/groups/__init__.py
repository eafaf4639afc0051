"""Groups of users, which hold roles for all their members."""
