"""Access rules: which addresses and users may mount a share or a mountable snapshot."""
