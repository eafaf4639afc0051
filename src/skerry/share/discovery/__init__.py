"""What a client asks first: which versions and extensions the API has."""
