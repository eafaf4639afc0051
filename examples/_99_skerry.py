"""Horizon's settings for Skerry. The file belongs in openstack_dashboard/local/local_settings.d."""

import os

OPENSTACK_KEYSTONE_URL = os.environ["IDENTITY_URL"]
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
COMPRESS_OFFLINE = True
# One process needs no memcached.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
SHOW_RESOURCE_PROVIDER_SUMMARY = False  # Skerry has no Placement service.
