- |
  link add bridge0 address 02:42:64:7f:00:01 mtu 1450 type bridge mcast_snooping 0
  link add overlay0 mtu 1450 master bridge0 type vxlan id 7 dstport 7472 srcport 61000 61016 nolearning
  link add node0 mtu 1450 master bridge0 type veth peer name eth0 address 02:42:64:7f:00:02 mtu 1450 netns 1
  link set bridge0 addrgenmode none
  link set bridge0 up
  link set overlay0 up
  link set node0 up
  address add 100.127.0.1/32 dev bridge0
  route add 100.127.0.2/32 dev bridge0
  neighbour add 100.127.0.2 lladdr 02:42:64:7f:00:02 dev bridge0 nud permanent
  route add default via 100.127.0.2 dev bridge0 table 100
  rule add iif eth0 table 100
- |
  link set lo up
  address add 100.127.0.2/16 dev eth0
  link set eth0 up
  neighbour add 100.127.0.1 lladdr 02:42:64:7f:00:01 dev eth0 nud permanent
  route add default via 100.127.0.1
- |
  table ip berth
  delete table ip berth
  table ip berth {
  chain prerouting {
  type nat hook prerouting priority dstnat
  iifname "bridge0" ip daddr 240.0.0.4 meta l4proto { tcp, udp } th dport 53 dnat to 10.96.0.10
  iifname "eth0" tcp dport 7473 dnat to 100.127.0.2
  iifname "bridge0" ip daddr 192.0.2.1 tcp dport 30001 dnat to 10.96.0.5:6443
  iifname "bridge0" ip daddr 198.51.100.1 tcp dport 443 dnat to 10.96.0.5:6443
  iifname "eth0" udp dport 30053 dnat to 10.96.0.7:53
  }
  chain input {
  type filter hook input priority filter
  iifname "bridge0" reject
  }
  chain forward {
  type filter hook forward priority filter
  ct state established,related accept
  ct status dnat accept
  iifname "eth0" drop
  oifname "eth0" ct state invalid drop
  oifname "eth0" ip daddr 10.1.0.0/24 accept
  oifname "eth0" ip daddr 10.0.0.0/8 reject
  oifname "eth0" ip daddr 240.0.0.0/4 reject
  oifname "eth0" ip daddr 192.0.2.0/24 reject
  }
  chain postrouting {
  type nat hook postrouting priority srcnat
  ip saddr 100.127.0.2 oifname "eth0" masquerade
  ct status dnat oifname "bridge0" masquerade
  }
  }
- |
  table ip berth
  delete table ip berth
  table ip berth {
  chain postrouting {
  type nat hook postrouting priority srcnat + 1
  ip saddr 10.244.0.0/16 ip daddr != 10.244.0.0/16 ip daddr != 100.127.0.0/16 oifname "eth0" masquerade
  }
  }
