"""What an administrator sees of the site as a whole: nodes, pools and other file servers."""
