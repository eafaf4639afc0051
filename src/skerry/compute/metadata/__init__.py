"""What a guest can learn about its server, from the metadata service or from its config drive."""
