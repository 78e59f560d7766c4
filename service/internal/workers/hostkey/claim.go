package hostkey

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
)

// ClaimID is for a claim on the host as it is now. The swap succeeds for just one version of a Host, so no ID comes twice.
func ClaimID(host *v1alpha1.Host, owner types.UID) string {
	return naming.Digest(16, owner, host.UID, host.ResourceVersion)
}

// NodeLabels are those that the kubelet of any claim registers with.
func NodeLabels(host *v1alpha1.Host, claimID string) map[string]string {
	labels := map[string]string{v1alpha1.ClaimIDLabel: claimID}
	if domain := host.Spec.FailureDomain; domain != "" {
		labels[corev1.LabelTopologyZone] = domain
	}
	return labels
}

// Trust is a claim's. It changes twice in a rotation: when the node must move to the new CA, and when it may drop the old.
func Trust(last string, tenant *v1alpha1.TenantCluster) string {
	switch rotation := tenant.Status.Certificates.Rotation.CA; rotation.Stage {
	case v1alpha1.StageMoving, v1alpha1.StageServing, v1alpha1.StageDropping:
		return fmt.Sprint("moving-", rotation.Target)
	case "":
		return strings.Replace(last, "moving-", "moved-", 1)
	default:
		return last
	}
}

// registerAgainAfter is the time between restarts of a kubelet whose Node stays missing.
const registerAgainAfter = time.Minute

// NodeMissingAdvice ends each message about a missing Node.
const NodeMissingAdvice = "The agent is asked to restart the kubelet, which then registers again. If this lasts, run systemctl restart kubelet on the machine."

// NodeMissing asks the claim's agent to restart the kubelet, unless it has just been asked. It returns when it would ask again.
// The first request cannot wait: Kubernetes deletes the pods of a Node that has been missing for 40 seconds.
func NodeMissing(claim *v1alpha1.HostClaim, now time.Time) (again time.Duration) {
	if claim.NodeMissingAt == nil || now.Sub(claim.NodeMissingAt.Time) >= registerAgainAfter {
		claim.NodeMissingAt = new(metav1.NewTime(now))
	}
	return claim.NodeMissingAt.Add(registerAgainAfter).Sub(now)
}

// Census says what has become of hosts, none of which a tenant could claim, and counts those that will soon be free.
func Census(hosts []*v1alpha1.Host, tenantID, driver string) (text string, coming int) {
	states := map[string][]string{}
	for _, host := range hosts {
		state := strings.ToLower(string(cmp.Or(host.Status.Phase, v1alpha1.HostEnrolling)))
		switch claim := host.Status.Claim; {
		case host.DeletionTimestamp != nil:
			state = "being deleted"
		case tenantstate.Annotated(host):
			state = "paused"
		case !Reachable(host) || host.Status.Quarantine != nil:
		case claim == nil && !Suits(host, driver):
			state = fmt.Sprintf("with a runtime whose cgroup driver is %s where the tenant's kubelets have %s, until containerd's SystemdCgroup or "+
				"spec.kubelet.config.cgroupDriver is changed", host.Status.Machine.CgroupDriver, driver)
		case claim == nil && host.Status.Agent.Detached:
			state = "still running the node of an earlier Host"
		case (claim == nil || claim.Step.Resets()) && reservedForAnother(host, tenantID):
			state = "reserved for " + host.Status.LastTenant.Name + ", the tenant that last had it, until berth host reuse"
		case Idle(host) && !Free(host, tenantID):
			state = "with an agent that must be upgraded before another tenant gets it"
		case claim == nil && host.Status.Phase != v1alpha1.HostQuarantined, claim != nil && claim.Step.Resets():
			coming++
		case claim != nil:
			state = "claimed by " + claim.Owner.Kind + " " + claim.Owner.Name
		}
		states[state] = append(states[state], host.Name)
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(states)) {
		names := states[state]
		if len(names) > 3 {
			names = append(names[:3], fmt.Sprintf("%d more", len(names)-3))
		}
		parts = append(parts, state+": "+strings.Join(names, ", "))
	}
	return strings.Join(parts, "; "), coming
}

func reservedForAnother(host *v1alpha1.Host, tenantID string) bool {
	return !host.Reusable() && host.Status.LastTenant.ID != tenantID
}
