# Begins each script. A script works in the folder that it is started in.
set -eu
umask 022

# trim removes the manuals and translations of unpacked packages, and keeps their licences.
trim() {
  rm -rf usr/share/man usr/share/info usr/share/locale usr/share/bash-completion usr/share/lintian
  find usr/share/doc -type f ! -name copyright -delete
}

# unpacked runs the program $2, written as PATH:NAME, of the packages in the folder $1, with their own libraries.
unpacked() (
  root=$1 program=$2 libraries=$1/lib/x86_64-linux-gnu
  shift 2
  "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$root/usr/lib/x86_64-linux-gnu" --argv0 "${program#*:}" "$root/${program%:*}" "$@"
)
