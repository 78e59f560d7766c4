# The steps of a boot that host.sh and machine.sh share. They read the variables
# name, ip, pods, cni and unified.

# Flags win over kubeadm's file, so these hold whichever cluster the host joins.
kubelet_flags='--cgroup-driver=cgroupfs --fail-swap-on=false --oom-score-adj=0 --resolv-conf=/etc/resolv.conf'
kubelet_flags="$kubelet_flags --max-pods=240 --image-gc-high-threshold=100 --eviction-hard="

start_network() {
  echo "$name" >/proc/sys/kernel/hostname
  echo 1 >/proc/sys/net/ipv4/ip_forward
  ip link set lo up
  ip address add "$ip/24" dev eth0
  ip link set eth0 up
  ip route add default via {{.GatewayIP}}
{{- if .DualStack}}
  echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
  # Looking for a duplicate address would delay each pod by a second or two.
  echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
  ip address add "{{.HostPrefix6}}${ip##*.}/64" dev eth0 nodad
  ip route add ::/0 via {{.HostPrefix6}}1
{{- end}}
}

write_identity() {
  rm -f /etc/resolv.conf /etc/hosts /etc/machine-id
  echo 'nameserver {{.GatewayIP}}' >/etc/resolv.conf
  printf '127.0.0.1 localhost\n%s %s\n' "$ip" "$name" >/etc/hosts
  tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
}

# The plugins and kube-proxy must write to the same tables.
use_legacy_iptables() {
  for program in iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore; do
    ln -sf "$(command -v xtables-legacy-multi)" "/usr/local/bin/$program"
    ln -sf "$(command -v xtables-legacy-multi)" "/usr/sbin/$program"
  done
}

# A fresh /sys shows this host's interfaces, and its control groups as the root.
mount_sys() {
  mount -n -t sysfs sysfs /sys
  if $unified; then
    mount -n -t cgroup2 cgroup2 /sys/fs/cgroup
    return
  fi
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
}

# stand_in makes the file $1 read as $2, on this host alone.
stand_in() {
  standin=$(mktemp)
  echo "$2" >"$standin"
  chmod 644 "$standin"
  mount -n --bind "$standin" "$1"
}

# The kubelet sets these for the whole machine unless it finds them set.
hide_kubelet_sysctls() {
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    [ -e "/proc/sys/${setting%=*}" ] || continue
    stand_in "/proc/sys/${setting%=*}" "${setting#*=}"
  done
}

configure_containerd() {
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
   "ipam": {"type": "host-local", "dataDir": "/run/cni-ipam",
     "ranges": [[{"subnet": "$pods"}]{{if .DualStack}}, [{"subnet": "{{.PodPrefix6}}${ip##*.}::/64"}]{{end}}],
     "routes": [{"dst": "0.0.0.0/0"}{{if .DualStack}}, {"dst": "::/0"}{{end}}]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
END
}
