"""A private simulated cloud for the tests of OpenStack clients."""
