# Makes the index of the kernel's modules.
unpacked "$PWD" bin/kmod:depmod --basedir "$PWD" "$(ls lib/modules)"
