"""Export locations: the paths at which clients mount a share, a replica or a snapshot."""
