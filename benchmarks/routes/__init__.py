"""What every GET in the route table costs, beside a volume's and beside the list of volumes."""
