# Boots a sandbox's gateway in its own network namespace: a bridge, routes and DNS.
set -eu
dir=$1 coredns=$2

echo 1 >/proc/sys/net/ipv4/ip_forward
echo 0 >/proc/sys/net/ipv4/conf/all/send_redirects
echo 0 >/proc/sys/net/ipv4/conf/default/send_redirects
ip link set lo up
# Without an address of its own, a bridge borrows one from ports that come and go.
ip link add br0 address 02:00:0a:4d:00:01 type bridge
ip address add {{.GatewayIP}}/24 dev br0
ip link set br0 up
ip route add {{.ServiceRange}} via {{.ManagementIP}}
ip route add {{.LoadBalancerRange}} via {{.ManagementIP}}
{{- if .DualStack}}
echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
ip address add {{.HostPrefix6}}1/64 dev br0 nodad
ip route add {{.ServiceRange6}} via {{.ManagementIP6}}
{{- end}}

# Tests reach the management cluster's Services and pods. Workers, like real ones, do not.
ip rule add iif br0 to {{.ServiceRange}} prohibit
ip rule add iif br0 to {{.ManagementPods}} prohibit

cd "$dir"
exec "$coredns" -conf Corefile -pidfile coredns.pid
