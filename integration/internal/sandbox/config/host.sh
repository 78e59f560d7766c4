# Boots a host in its own namespaces, then does the job of its service manager.
set -eu
name=$1 ip=$2 pods=$3 disk=$4 unified=$5 programs=$6 cni=$7
umask 022
. "$disk/steps.sh"

start_network

# The disk. Its own path may be hidden by these mounts, so the paths are relative.
cd "$disk"
for top in etc usr; do
  mkdir -p "$top/upper" "$top/work"
  mount -n -t overlay overlay -o "lowerdir=/$top,upperdir=$top/upper,workdir=$top/work" "/$top"
done
mkdir -p lib/root log /usr/local/bin /usr/local/lib/kubernetes /usr/lib/modules
mount -n --bind -o ro "$programs" /usr/local/lib/kubernetes
mount -n --no-canonicalize --bind log /var/log
mount -n --no-canonicalize --bind lib /var/lib
mount -n -t tmpfs -o mode=755 tmpfs /run
mkdir "$TMPDIR"

if [ ! -e installed ]; then
  # The machine's own settings show through the overlays. And kubeadm would call
  # systemctl if it found one.
  rm -rf /etc/kubernetes /etc/cni /etc/containerd /usr/bin/systemctl
  write_identity
  for program in kubelet kubeadm kubectl; do
    ln -sf "/usr/local/lib/kubernetes/$program" /usr/local/bin/
  done
  use_legacy_iptables
  touch installed
fi
cd /

umount -n --lazy /sys
mount_sys
if $unified; then
  # A group passes controllers on only while it has no process of its own.
  mkdir /sys/fs/cgroup/init
  echo 1 >/sys/fs/cgroup/init/cgroup.procs
  echo $$ >/sys/fs/cgroup/init/cgroup.procs
  for controller in $(cat /sys/fs/cgroup/cgroup.controllers); do
    echo "+$controller" >/sys/fs/cgroup/cgroup.subtree_control
  done
fi
hide_kubelet_sysctls
mount -n --make-rshared /
configure_containerd
touch /run/berth-host-booted

set +e
while :; do
  containerd >>/var/log/containerd.log 2>&1
  sleep 1
done &

# The kubelet starts once kubeadm has configured it, and again whenever it ends.
while sleep 0.2; do
  [ -s /var/lib/kubelet/config.yaml ] && [ -s /var/lib/kubelet/kubeadm-flags.env ] || continue
  . /var/lib/kubelet/kubeadm-flags.env
  # Kubelets before v1.31 refuse this flag.
  cgroupv1=
  /usr/local/bin/kubelet --help 2>&1 | grep -q -e --fail-cgroupv1 && cgroupv1=--fail-cgroupv1=false
  /usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
    --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf ${KUBELET_KUBEADM_ARGS-} \
    $kubelet_flags $cgroupv1 >>/var/log/kubelet.log 2>&1 &
  echo $! >/run/kubelet.pid
  wait $!
  rm /run/kubelet.pid
  sleep 1
done
