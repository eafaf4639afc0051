"""What a client asks in order to learn the API's versions and schemas."""
