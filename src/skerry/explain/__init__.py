"""Why a resource went where it did, and what was done to it."""
