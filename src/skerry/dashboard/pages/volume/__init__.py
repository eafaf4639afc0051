"""The pages of Cinder."""
