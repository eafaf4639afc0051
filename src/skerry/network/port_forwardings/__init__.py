"""Port forwardings, which lead some TCP or UDP ports of a floating IP to a fixed address."""
