"""What a client asks in order to learn which versions, extensions and filters the API has."""
