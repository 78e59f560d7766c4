package sandbox

import (
	"context"
	"strconv"
	"syscall"
	"time"
)

// isolationChain holds the rules of IsolatePods. Pods are routed, so all that they send each other is forwarded.
const isolationChain = "ISOLATED-PODS"

// IsolatePods silently drops all traffic between the host's pods with these
// addresses and any other pod. They still reach each other, and the kubelet still probes them.
func (h *Host) IsolatePods(ctx context.Context, addresses ...string) error {
	const script = `chain=$1 && shift
rule() { iptables --wait --table mangle "$@"; }
rule --new-chain "$chain" 2>/dev/null || true
rule --check FORWARD --jump "$chain" 2>/dev/null || rule --append FORWARD --jump "$chain"
group=$(echo "$@" | tr ' ' ,)
rule --append "$chain" --source "$group" --destination "$group" --jump RETURN
rule --append "$chain" --source "$group" --jump DROP
rule --append "$chain" --destination "$group" --jump DROP`
	_, err := h.Run(ctx, append([]string{"sh", "-ec", script, "sh", isolationChain}, addresses...)...)
	return err
}

// ReconnectPods undoes every IsolatePods.
func (h *Host) ReconnectPods(ctx context.Context) error {
	const script = `iptables --wait --table mangle --new-chain "$1" 2>/dev/null || iptables --wait --table mangle --flush "$1"`
	_, err := h.Run(ctx, "sh", "-c", script, "sh", isolationChain)
	return err
}

// RestartAPIServer kills the management cluster's API server, and does not wait for the next one.
func (s *Sandbox) RestartAPIServer(ctx context.Context) error {
	host := s.Management()
	if err := host.Signal(ctx, "kube-system", "kube-apiserver-"+host.Name, "kube-apiserver", syscall.SIGKILL); err != nil {
		return err
	}
	// A changed manifest is a new pod, which the kubelet does not hold back for the old one's crashes.
	const script = `cd /etc/kubernetes
sed -e '/^    restarted-at:/d' -e "s/^  annotations:$/&\n    restarted-at: '$1'/" manifests/kube-apiserver.yaml >restarted.yaml
mv restarted.yaml manifests/kube-apiserver.yaml`
	_, err := host.Run(ctx, "sh", "-ec", script, "sh", strconv.FormatInt(time.Now().UnixNano(), 10))
	return err
}
