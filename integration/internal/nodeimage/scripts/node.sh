# Finishes a node's root, in place of the packages' own scripts.
trim
rm -f usr/bin/containerd-shim usr/bin/containerd-shim-runc-v1
mkdir -p disk etc/berth etc/cni/net.d etc/ssl/certs opt/cni root run tmp var/lib var/log lib/modules
chmod 1777 tmp
ln -s /run var/run
mv usr/lib/cni opt/cni/bin
cp /etc/ssl/certs/ca-certificates.crt etc/ssl/certs/
for name in iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore; do
  ln -sf xtables-nft-multi "usr/sbin/$name"
done
for name in $(bin/busybox --list); do
  [ -n "$(find bin sbin usr/bin usr/sbin -name "$name")" ] || ln -s busybox "bin/$name"
done
