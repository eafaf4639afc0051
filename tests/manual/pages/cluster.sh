two_machines
cat >north.toml <<'END'
printed '# north.toml'
printed '[volume.backends.vault]'
END
mkdir /mnt/vault
certificate
cat >up.sh <<'END'
printed 'skerry up'
END

# A single node grows into a cluster.
up --node north
openstack volume create --size 1 data
stop
skerry migrate-db postgresql://skerry@db.example/skerry
serve sh up.sh
serve_south
says south skerry status
says cluster@vault skerry status
becomes available volume show data
south skerry down
skerry node remove south
finish
