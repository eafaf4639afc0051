"""Version discovery: the documents from which a client learns which API versions are served."""
