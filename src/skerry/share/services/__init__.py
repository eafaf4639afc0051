"""The back ends, as Manila shows them: availability zones, services and pools."""
