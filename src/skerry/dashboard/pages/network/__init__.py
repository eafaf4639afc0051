"""The pages of Neutron."""
