"""The real driver: Linux bridges, nftables and dnsmasq, in namespaces of Skerry's own."""
