not_run scripts/setup  # scripts/check-systemd runs it in a guest.
up --profile lab --set metrics_token=0123456789abcdef
openstack image create debian --disk-format qcow2 --file debian.qcow2
OS_CLOUD=skerry-admin openstack share type create replicated False --extra-specs replication_type=readable
openstack share create NFS 1 --name files --share-type replicated --wait
SHARE_ID() { field id share show files; }
IMAGE_ID() { field id image show debian; }
NETWORK_ID() { field id network show public; }
printed 'skerry explain --dry-run'
says Placement skerry explain "$(SHARE_ID)"
for command in status doctor check "explain $(SHARE_ID)" 'schedule list'; do
  skerry $command --json | python -m json.tool >/dev/null
done
says skerry_backend_up curl -s -H 'Authorization: Bearer 0123456789abcdef' http://127.0.0.1:5000/metrics
says ok curl -s http://127.0.0.1:5000/healthcheck
says 'Sign in' curl -sL -H 'Accept: text/html' http://127.0.0.1:5000/
skerry check --repair
finish
