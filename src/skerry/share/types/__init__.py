"""Share types: named sets of extra specs, which say what a share needs of its pool."""
