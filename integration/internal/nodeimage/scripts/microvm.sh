# Makes the folder "machine", with a kernel, its initial RAM disk, and a root image of the layers that are the further arguments.
checkout=$1 kernel=$2 out=machine/usr/share/berth/microvm
shift 2
mkdir -p "$out" root initrd/bin initrd/modules

for layer in "$@" "$checkout/images/microvm/root"; do cp -a "$layer/." root; done
cp -a "$kernel/lib/modules" root/lib
cp -a "$kernel"/usr/share/doc/linux-image-*-cloud-amd64 root/usr/share/doc
cp "$kernel"/var/lib/dpkg/status.d/linux-image-* root/var/lib/dpkg/status.d
chmod 755 root
unpacked "$kernel" usr/bin/mksquashfs:mksquashfs root "$out/root.squashfs" -all-root -comp lz4 -no-xattrs -quiet -no-progress
install -m 644 "$kernel"/boot/vmlinuz-* "$out/kernel"

# The number in each name keeps a module after those that it needs.
cp "$checkout/images/microvm/initrd/init" initrd
cp "$kernel/bin/busybox" initrd/bin
unpacked "$kernel" bin/kmod:modprobe --dirname "$kernel" --set-version "$(ls "$kernel/lib/modules")" --config /dev/null --show-depends --all \
  virtio_mmio virtio_blk virtio_net virtio_console virtio_rng virtio_balloon squashfs overlay crc32c_generic |
  awk '$1 == "insmod" && !seen[$2]++ { printf "%s %02d\n", $2, ++n }' |
  while read -r module number; do cp "$module" "initrd/modules/$number-${module##*/}"; done
(cd initrd && find . | bin/busybox cpio -o -H newc -R 0:0) >"$out/initrd"
