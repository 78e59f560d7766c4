# Finishes the root of a microVM's pod.
trim
rm -f usr/bin/qemu-storage-daemon usr/bin/qemu-system-i386 usr/bin/qemu-system-x86_64-microvm
mkdir -p disk etc/berth
