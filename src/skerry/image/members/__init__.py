"""Members: the projects that an image is shared with. Each says whether it wants it listed."""
