# Boots a host in its own namespaces, then does the job of its service manager.
set -eu
name=$1 ip=$2 pods=$3 disk=$4 programs=$5 cni=$6 unified=$7
umask 022

echo "$name" >/proc/sys/kernel/hostname
echo 1 >/proc/sys/net/ipv4/ip_forward
ip link set lo up
ip address add "$ip/24" dev eth0
ip link set eth0 up
ip route add default via {{.GatewayIP}}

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
  rm -rf /etc/kubernetes /etc/cni /etc/containerd /etc/resolv.conf /etc/hosts /etc/machine-id /usr/bin/systemctl
  echo 'nameserver {{.GatewayIP}}' >/etc/resolv.conf
  printf '127.0.0.1 localhost\n%s %s\n' "$ip" "$name" >/etc/hosts
  tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
  for program in kubelet kubeadm kubectl; do
    ln -sf "/usr/local/lib/kubernetes/$program" /usr/local/bin/
  done
  # The plugins and kube-proxy must write to the same tables.
  for program in iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore; do
    ln -sf "$(command -v xtables-legacy-multi)" "/usr/local/bin/$program"
    ln -sf "$(command -v xtables-legacy-multi)" "/usr/sbin/$program"
  done
  touch installed
fi
cd /

# A fresh /sys shows this host's interfaces, and its control groups as the root.
umount -n --lazy /sys
mount -n -t sysfs sysfs /sys
if $unified; then
  mount -n -t cgroup2 cgroup2 /sys/fs/cgroup
  # A group passes controllers on only while it has no process of its own.
  mkdir /sys/fs/cgroup/init
  echo 1 >/sys/fs/cgroup/init/cgroup.procs
  echo $$ >/sys/fs/cgroup/init/cgroup.procs
  for controller in $(cat /sys/fs/cgroup/cgroup.controllers); do
    echo "+$controller" >/sys/fs/cgroup/cgroup.subtree_control
  done
else
  mount -n -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  for controllers in $(cut -d: -f2 /proc/self/cgroup); do
    folder=${controllers#name=} options=$controllers
    [ "$folder" = "$controllers" ] || options=none,$controllers
    mkdir "/sys/fs/cgroup/$folder"
    mount -n -t cgroup -o "$options" cgroup "/sys/fs/cgroup/$folder"
    for controller in $(echo "$folder" | tr , ' '); do
      [ "$controller" = "$folder" ] || ln -s "$folder" "/sys/fs/cgroup/$controller"
    done
  done
fi

# The kubelet sets these for the whole machine unless it finds them set, so it is
# shown stand-ins.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  [ -e "/proc/sys/${setting%=*}" ] || continue
  standin=$(mktemp)
  echo "${setting#*=}" >"$standin"
  mount -n --bind "$standin" "/proc/sys/${setting%=*}"
done
mount -n --make-rshared /

mkdir -p /etc/containerd /etc/cni/net.d /etc/kubernetes/manifests
cat >/etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.internal.v1.opt"]
  path = "/var/lib/containerd/opt"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{{.PauseImage}}"
  # Lowering a score needs CAP_SYS_RESOURCE, which not every root has.
  restrict_oom_score_adj = true
  # A profile would be loaded for the whole machine.
  disable_apparmor = true
  disable_hugetlb_controller = true
  # Upstream's CoreDNS binds port 53 as any user by a file capability, which no image here has.
  enable_unprivileged_ports = true
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "$cni"
END
# Pods are routed, because Services across a bridge would need br_netfilter.
cat >/etc/cni/net.d/10-sandbox.conflist <<END
{"cniVersion": "0.4.0", "name": "sandbox", "plugins": [
  {"type": "ptp", "ipMasq": true,
   "ipam": {"type": "host-local", "subnet": "$pods", "dataDir": "/run/cni-ipam", "routes": [{"dst": "0.0.0.0/0"}]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
END
touch /run/berth-host-booted

set +e
while :; do
  containerd >>/var/log/containerd.log 2>&1
  sleep 1
done &

# The kubelet starts once kubeadm has configured it, and again whenever it ends.
# Flags win over kubeadm's file, so these hold whichever cluster the host joins.
while sleep 0.2; do
  [ -s /var/lib/kubelet/config.yaml ] && [ -s /var/lib/kubelet/kubeadm-flags.env ] || continue
  . /var/lib/kubelet/kubeadm-flags.env
  # Kubelets before v1.31 refuse this flag.
  cgroupv1=
  /usr/local/bin/kubelet --help 2>&1 | grep -q -e --fail-cgroupv1 && cgroupv1=--fail-cgroupv1=false
  /usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
    --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf ${KUBELET_KUBEADM_ARGS-} \
    --cgroup-driver=cgroupfs $cgroupv1 --fail-swap-on=false --oom-score-adj=0 \
    --resolv-conf=/etc/resolv.conf --max-pods=240 --image-gc-high-threshold=100 --eviction-hard= \
    >>/var/log/kubelet.log 2>&1 &
  echo $! >/run/kubelet.pid
  wait $!
  rm /run/kubelet.pid
  sleep 1
done
