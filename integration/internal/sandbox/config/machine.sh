# Boots a machine: a host with a root of its own, whose first process is systemd.
set -eu
name=$1 ip=$2 pods=$3 disk=$4 unified=$5 base=$6 berth=$7
cni=/usr/lib/cni
umask 022
. "$disk/steps.sh"

if ! $unified && ! grep -q :name=systemd: /proc/self/cgroup; then
  echo 'under cgroup v1, systemd needs the hierarchy name=systemd; mount it at /sys/fs/cgroup/systemd' >&2
  exit 1
fi

start_network

# containerd cannot put overlays on an overlay, so /var/lib is a plain folder.
cd "$disk"
mkdir -p upper work root lib/root log/journal
ln -sfn "$base" base
mount -n -t overlay overlay -o lowerdir=base,upperdir=upper,workdir=work root
mount -n --bind lib root/var/lib
mount -n --bind log root/var/log
mount -n -t proc proc root/proc
if [ ! -e root/etc/installed ] && [ -e "$berth" ]; then
  cp "$berth" root/usr/bin/berth
fi

cd root
pivot_root . mnt
cd /
hash -r
umount -n --lazy /mnt
mount -n -t tmpfs -o mode=755 tmpfs /run
mkdir "$TMPDIR"

# No console, terminal or disk is in this /dev. The kubelet insists on kmsg, so that is a second null.
mount -n -t tmpfs -o mode=755 tmpfs /dev
for device in null=3 kmsg=3 zero=5 full=7 random=8 urandom=9; do
  mknod -m 666 "/dev/${device%=*}" c 1 "${device#*=}"
done
mknod -m 666 /dev/tty c 5 0
mkdir /dev/pts /dev/shm
mount -n -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts /dev/pts
ln -s pts/ptmx /dev/ptmx

mount_sys
mount -n -o remount,bind,ro /sys
# Under cgroup v1, systemd would add a mount of the v2 hierarchy, in which this host has
# no group of its own. It does without when it cannot make the folder.
$unified || mount -n -o remount,ro /sys/fs/cgroup

# systemd itself raises fs.file-max and others if it can. Only net belongs to this host.
mount -n --bind /proc/sys /proc/sys
mount -n --bind /proc/sys/net /proc/sys/net
mount -n -o remount,bind,ro /proc/sys
hide_kubelet_sysctls
# The journal and the kubelet tell one boot from the next by this.
stand_in /proc/sys/kernel/random/boot_id "$(cat /proc/sys/kernel/random/uuid)"
# systemd mounts each controller that is listed here, and stops if the machine groups
# them otherwise than it would. It sees none, and show-cgroups.service restores the list.
stand_in /proc/cgroups "$(head -n 1 /proc/cgroups)"
mount -n --make-rshared /

if [ ! -e /etc/installed ]; then
  write_identity
  echo "$name" >/etc/hostname
  use_legacy_iptables
  configure_containerd
  mkdir -p /usr/lib/modules /etc/systemd/journald.conf.d
  echo "KUBELET_EXTRA_ARGS=$kubelet_flags --fail-cgroupv1=false" >/etc/default/kubelet
  printf '[Journal]\nReadKMsg=no\nAudit=\n' >/etc/systemd/journald.conf.d/sandbox.conf

  # These act on the kernel, the clock, the disks or the terminals, which all hosts share.
  for unit in systemd-sysctl.service systemd-modules-load.service modprobe@.service kmod-static-nodes.service \
    systemd-binfmt.service proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount \
    systemd-udevd.service systemd-udev-trigger.service systemd-timesyncd.service hwclock.service \
    systemd-random-seed.service systemd-pstore.service systemd-journald-audit.socket \
    systemd-remount-fs.service systemd-repart.service fstrim.timer e2scrub_all.timer e2scrub_reap.service \
    getty.target getty@.service console-getty.service systemd-logind.service systemd-ask-password-console.path \
    dev-hugepages.mount sys-fs-fuse-connections.mount sys-kernel-config.mount sys-kernel-debug.mount \
    sys-kernel-tracing.mount apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer; do
    ln -sf /dev/null "/etc/systemd/system/$unit"
  done

  cat >/etc/systemd/system/show-cgroups.service <<END
[Unit]
DefaultDependencies=no
Before=sysinit.target
ConditionPathIsMountPoint=/proc/cgroups
[Service]
Type=oneshot
ExecStart=/bin/umount /proc/cgroups
[Install]
WantedBy=sysinit.target
END
  systemctl --root=/ --quiet enable show-cgroups.service containerd.service
  touch /etc/installed
fi

touch /run/berth-host-booted
exec env -i container=berth-sandbox /lib/systemd/systemd --unit=multi-user.target --log-target=journal
