# Makes the folders "version" and "berth". Further arguments are archives of images.
checkout=$1 berth=$2 kubelet=$3 pause=$4
shift 4
install -D "$berth" berth/usr/local/bin/berth
cp -R "$checkout/images/node/." berth
install -D "$kubelet" version/usr/local/bin/kubelet
install -D -m 644 "$pause" version/usr/share/berth/images/pause.tar
n=0
for archive; do
  install -m 644 "$archive" "version/usr/share/berth/images/extra-$((n += 1)).tar"
done
chmod -R go+rX berth
