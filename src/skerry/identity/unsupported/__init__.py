"""What Keystone has and Skerry lacks, where clients fail unless a list answers."""
