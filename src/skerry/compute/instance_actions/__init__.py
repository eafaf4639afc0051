"""Instance actions: the history of the requests that changed a server, and of its shutdowns."""
