certificate
cat >up.sh <<'END'
printed 'skerry up'
END
serve sh up.sh
says public openstack network list
not_run SKERRY_TEST_SEED  # It runs tests.
finish
