"""Security groups and their rules, which say what traffic a port accepts."""
