"""The routes and views that Cinder and Manila have in common."""
