# Makes new namespaces look like a reader's machine, and gives each page's script its helpers.
# It runs as process 1, so nothing outlives it. The working directory is the test's own.
work=$PWD
ip link set lo up
# Copies of other clouds' mounts would keep their loop devices busy.
findmnt -rno TARGET -t btrfs,xfs,nsfs | tac | while read -r point; do
  [[ $work/ == "${point%/}"/* || $checkout/ == "${point%/}"/* ]] || umount --lazy "$point"
done
for directory in /etc /var/lib; do
  mkdir -p "upper$directory" "scratch$directory"
  mount -t overlay overlay "$directory" \
    -o "lowerdir=$directory,upperdir=upper$directory,workdir=scratch$directory" || exit
done
for directory in /run /mnt /srv /var/log /var/cache; do mount -t tmpfs tmpfs $directory || exit; done
mkdir -p state /var/lib/skerry
mount --bind state /var/lib/skerry || exit
: >/etc/resolv.conf
export HOME=$work OS_CLIENT_CONFIG_FILE=/var/lib/skerry/clouds.yaml OS_CLOUD=skerry

set -E
trap 'echo "FAILED: $BASH_COMMAND"' ERR

# Tries a command for up to two minutes.
await() {
  local end=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || { echo "FAILED: waiting for $*"; "$@"; return 0; }
    sleep 1
  done
}
field() { openstack "${@:2}" -f value -c "$1"; }
has() { [ "$(field "$1" "${@:3}")" = "$2" ]; }
becomes() { await has status "$@"; }
says() { "${@:2}" >said 2>&1; grep -E "$1" said || { echo "FAILED: '$1' from ${*:2}"; cat said; }; }

# Runs a command that starts Skerry, in the background, until it serves.
serve() {
  : >started
  "$@" >started 2>>skerry.log &
  pid=$!
  await grep 'Skerry is up' started
}
up() { serve skerry up "$@"; }
stop() { kill "$pid"; wait "$pid"; }
finish() {
  says 'Findings: none|unmanaged' skerry check
  skerry down
}

own_network() {
  openstack network create net
  openstack subnet create sub --network net --subnet-range 10.0.0.0/24
}
booted() { openstack console log show "$1" | grep GUEST-READY; }
boot() {
  openstack image create debian --disk-format qcow2 --file debian.qcow2 "${@:2}"
  openstack server create "$1" --image debian --flavor m1.micro --network public --wait
  await booted "$1"
}
certificate() {
  openssl req -x509 -newkey ed25519 -nodes -subj /CN=cloud -keyout key.pem -out chain.pem \
    -addext subjectAltName=DNS:cloud.example,DNS:localhost,IP:127.0.0.1
  echo "127.0.0.1 localhost cloud.example $(hostname)" >>/etc/hosts
}

# This machine is 10.0.0.11 and has PostgreSQL. `south` runs a command on a second one.
two_machines() {
  ip netns add south
  ip link add lan mtu 1550 type veth peer name lan mtu 1550 netns south
  ip address add 10.0.0.11/24 dev lan
  ip link set lan up
  ip -n south -batch - <<<$'address add 10.0.0.12/24 dev lan\nlink set lan up\nlink set lo up'
  echo '10.0.0.11 db.example' >>/etc/hosts
  install -d -o nobody /srv/database
  postgres() { (cd /srv/database; setpriv --reuid=nobody /usr/lib/postgresql/*/bin/"$1" "${@:2}"); }
  postgres initdb -D data -U skerry --encoding UTF8 --no-sync
  echo 'host all all 10.0.0.0/24 trust' >>/srv/database/data/pg_hba.conf
  postgres pg_ctl -D data -l log -o '-k /srv/database -h 10.0.0.11' start
  postgres createdb -h db.example -U skerry skerry
}
south() { SKERRY_STATE_DIR=$work/south nsenter --net=/run/netns/south "$@"; }
serve_south() {
  serve south skerry up --database postgresql://skerry@db.example/skerry --node south --advertise 10.0.0.12
}
