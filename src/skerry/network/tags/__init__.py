"""Tags, by which clients find the resources that they have made."""
