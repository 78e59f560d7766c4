package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"berth.dev/berth/integration/internal/program"
)

const (
	nodeVolumes = 32
	joinConfig  = `apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {file: {kubeConfigPath: /etc/kubeadm/admin.conf}}
nodeRegistration: {kubeletExtraArgs: [{name: node-ip, value: %q}]}
skipPhases: [preflight]
`
	nodeVolume = `---
apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s-%[2]d}
spec:
  storageClassName: local
  accessModes: [ReadWriteOnce]
  capacity: {storage: 100Gi}
  local: {path: %[3]s/%[2]d}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[1]s]}]}]}}
`
)

// StartNode adds a node to the management cluster, with that cluster's images, the checkout's Berth and a few volumes.
// It boots one again that was killed. Call [Sandbox.ConnectNodes] afterwards.
func (s *Sandbox) StartNode(ctx context.Context, name string) (*Host, error) {
	host, err := s.StartHost(ctx, name, program.KubernetesVersion)
	if err != nil {
		return nil, err
	}
	if _, err := host.Run(ctx, "test", "-e", "/etc/kubernetes/kubelet.conf"); err == nil {
		return host, nil
	}
	archives, err := archivesOf(ctx, managementImages, program.KubernetesVersion)
	if err != nil {
		return nil, err
	}
	if err := host.importArchives(ctx, archives); err != nil {
		return nil, err
	}
	binary, err := program.Berth(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := s.loadBerth(ctx, host, binary); err != nil {
		return nil, err
	}
	return host, s.joinNode(ctx, host)
}

func (s *Sandbox) joinNode(ctx context.Context, host *Host) error {
	addresses := host.IP
	if s.dualStack {
		addresses += "," + host.IP6()
	}
	admin, err := os.ReadFile(s.Kubeconfig())
	if err := errors.Join(err, host.WriteFile(ctx, "/etc/kubeadm/admin.conf", string(admin)),
		host.WriteFile(ctx, "/etc/kubeadm/join.yaml", fmt.Sprintf(joinConfig, addresses))); err != nil {
		return err
	}
	if _, err := host.Run(ctx, "kubeadm", "join", "--config=/etc/kubeadm/join.yaml"); err != nil {
		return err
	}
	var volumes strings.Builder
	for n := range nodeVolumes {
		if _, err := host.Run(ctx, "mkdir", "-p", fmt.Sprintf("%s/%d", volumeDir, n)); err != nil {
			return err
		}
		fmt.Fprintf(&volumes, nodeVolume, host.Name, n, volumeDir)
	}
	if _, err := s.Kubectl(ctx, volumes.String(), "create", "--validate=false", "--filename=-"); err != nil {
		return err
	}
	return s.awaitSchedulable(ctx, host.Name)
}

// Node returns the management cluster's further node of a name, which it starts unless it runs.
func (s *Sandbox) Node(ctx context.Context, name string) (*Host, error) {
	hosts, err := s.Hosts()
	if at := slices.IndexFunc(hosts, func(h *Host) bool { return h.Name == name }); at >= 0 && hosts[at].Running() {
		return hosts[at], nil
	} else if err != nil {
		return nil, err
	}
	return s.StartNode(ctx, name)
}

// awaitSchedulable waits until a node is Ready and has lost the taints of its start. Until then, pods that are spread over the nodes leave it out.
func (s *Sandbox) awaitSchedulable(ctx context.Context, node string) error {
	return await(ctx, 2*time.Minute, func(ctx context.Context) error {
		state, err := s.Kubectl(ctx, "", "get", "node", node, `--output=jsonpath={.status.conditions[?(@.type=="Ready")].status}{.spec.taints}`)
		if err == nil && state != "True" {
			return fmt.Errorf("node %s takes no pods yet: Ready is %s", node, state)
		}
		return err
	})
}

// ConnectNodes routes between the pods of the management cluster's nodes, with no masquerade, and has kube-router
// enforce NetworkPolicy on each. It lasts until a node is killed. Its program must be in the cache: call [PrepareNodes] first.
func (s *Sandbox) ConnectNodes(ctx context.Context, nodes ...*Host) error {
	const (
		route = `ip route replace "$1" via "$2"
$3 --wait --table nat --check POSTROUTING --source "$4" --destination "$1" --jump ACCEPT 2>/dev/null ||
  $3 --wait --table nat --insert POSTROUTING --source "$4" --destination "$1" --jump ACCEPT`
		// This release of kube-router names its IPv6 sets with a prefix, and leaves that out of the rules.
		// It also drops neighbour discovery, unless that has the mark of what a policy allows.
		enforce = `mkdir /run/enforcing 2>/dev/null || exit 0
cat >/run/enforcing/ip6tables-restore <<'END'
#!/bin/sh
sed 's/--match-set KUBE-/--match-set inet6:KUBE-/g' | /usr/sbin/ip6tables-restore "$@"
END
chmod +x /run/enforcing/ip6tables-restore
for chain in INPUT OUTPUT; do for type in neighbour-solicitation neighbour-advertisement; do
  ip6tables --wait --table mangle --append $chain --protocol icmpv6 --icmpv6-type $type --jump MARK --set-xmark 0x10000/0x10000
done; done
PATH=/run/enforcing:$PATH setsid "$@" </dev/null >/var/log/networkpolicy.log 2>&1 &`
	)
	enforcer, err := program.Tool(ctx, "networkpolicy")
	if err != nil {
		return err
	}
	ranges := []string{serviceRange}
	if s.dualStack {
		ranges = append(ranges, serviceRange6)
	}
	for _, node := range nodes {
		commands := [][]string{append([]string{enforce, "sh", enforcer, s.Kubeconfig()}, ranges...)}
		for _, other := range slices.DeleteFunc(slices.Clone(nodes), func(h *Host) bool { return h.number == node.number }) {
			commands = append(commands, []string{route, "sh", podRange(other.number), other.IP, "iptables", podRange(node.number)})
			if s.dualStack {
				commands = append(commands, []string{route, "sh", podRange6(other.number), other.IP6(), "ip6tables", podRange6(node.number)})
			}
		}
		for _, command := range commands {
			if _, err := node.Run(ctx, append([]string{"sh", "-ec"}, command...)...); err != nil {
				return err
			}
		}
	}
	return nil
}

// PrepareNodes puts in the cache what [Sandbox.ConnectNodes] needs.
func PrepareNodes(ctx context.Context) error {
	_, err := program.Tool(ctx, "networkpolicy")
	return err
}

// NoticeLostNodes has the management cluster mark a silent node after a time, in place of the sandbox's generous default.
func (s *Sandbox) NoticeLostNodes(ctx context.Context, after time.Duration) error {
	const script = `cd /etc/kubernetes
sed "s/--node-monitor-grace-period=.*/--node-monitor-grace-period=$1/" manifests/kube-controller-manager.yaml >changed.yaml
mv changed.yaml manifests/kube-controller-manager.yaml`
	_, err := s.Management().Run(ctx, "sh", "-ec", script, "sh", after.String())
	return err
}
