"""Back ends as the API shows them: as services, hosts, pools and availability zones."""
