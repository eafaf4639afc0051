"""Images: a row of attributes and properties, and a file of data once that has been uploaded."""
