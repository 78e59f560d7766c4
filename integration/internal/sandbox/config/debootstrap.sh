# Makes the root that machines boot from. It runs in namespaces of its own, so no
# mount or process of a package's scripts outlives it.
set -eu
root=$1 mirror=$2
umask 022

eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
export http_proxy https_proxy

# dpkg waits for the disk after every file, so the work is done in memory.
work=$root.work
mkdir "$work"
mount -n -t tmpfs -o mode=755 tmpfs "$work"
packages=systemd,containerd,runc,containernetworking-plugins,iptables,iproute2,conntrack,ethtool,busybox,procps,ca-certificates
debootstrap --variant=minbase --force-check-gpg --include=$packages bookworm "$work" "$mirror" >&2

cd "$work"
rm -rf dev/* var/cache/apt/* var/lib/* var/log/* usr/share/doc usr/share/info usr/share/locale usr/share/man
cp -a --one-file-system . "$root"
sync --file-system "$root"
