package claim

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/workers/hostkey"
	"berth.dev/berth/service/internal/workers/spread"
)

// unfit reports whether a host that has yet to join never will.
func unfit(host *v1alpha1.Host) bool {
	status := host.Status
	begun := status.Agent.ClaimID == status.Claim.ID
	return status.Claim.Step == v1alpha1.ClaimJoining &&
		(status.Quarantine != nil || !begun && (len(status.Agent.FailedChecks) > 0 || !hostkey.Reachable(host) || host.DeletionTimestamp != nil))
}

// choose returns a free host of the Machine's failure domain. Without one, it spreads the Cluster's machines over the domains.
func choose(cc *controllercontext.Context) (*v1alpha1.Host, error) {
	selector, err := selectorOf(cc)
	if err != nil {
		return nil, err
	}
	domain, driver := cc.Machine.Spec.FailureDomain, hostkey.CgroupDriver(cc.Tenant)
	var held, free []spread.Host
	var matching []*v1alpha1.Host
	for _, host := range cc.Hosts {
		// Bad bootstrap data would otherwise use up every host.
		if q := host.Status.Quarantine; q != nil && q.Owner.UID == cc.Object.UID {
			return nil, chain.Invalid(v1alpha1.ReasonJoinFailed,
				"Host %s could not join, so the machine tries no other; fix the cause, and run berth host retry %s. %s", host.Name, host.Name, q.Message)
		}
		if claim := host.Status.Claim; claim != nil && claim.ClusterName == cc.Machine.Spec.ClusterName && !claim.Step.Resets() {
			held = append(held, spread.Host{Name: host.Name, Domain: host.Spec.FailureDomain, Worth: 1})
		}
		if !selector.Matches(labels.Set(host.Labels)) || domain != "" && host.Spec.FailureDomain != domain {
			continue
		}
		if matching = append(matching, host); hostkey.Free(host, cc.TenantID) && hostkey.Suits(host, driver) {
			free = append(free, spread.Host{Name: host.Name, Domain: host.Spec.FailureDomain})
		}
	}
	if len(free) == 0 {
		return nil, shortage(matching, cc.TenantID, driver, fmt.Sprintf("selector: %s; failure domain: %s", cmp.Or(selector.String(), "any"), cmp.Or(domain, "any")))
	}
	chosen := spread.Grow(held, free, 1)[0]
	return matching[slices.IndexFunc(matching, func(host *v1alpha1.Host) bool { return host.Name == chosen.Name })], nil
}

func selectorOf(cc *controllercontext.Context) (labels.Selector, error) {
	own, err := provider.HostSelector(cc.Object.Spec.Hosts, "BerthMachine "+cc.Object.Name)
	if err != nil || cc.Infrastructure == nil {
		return own, err
	}
	clusters, err := provider.HostSelector(cc.Infrastructure.Spec.Hosts, "BerthCluster "+cc.Infrastructure.Name)
	if err != nil {
		return nil, err
	}
	requirements, _ := own.Requirements()
	return clusters.Add(requirements...), nil
}

func shortage(matching []*v1alpha1.Host, tenantID, driver, wanted string) error {
	if len(matching) == 0 {
		return chain.Invalid(v1alpha1.ReasonNoMatchingHosts, "no Host of this namespace matches (%s); add one with berth host add, or label one", wanted)
	}
	states, coming := hostkey.Census(matching, tenantID, driver)
	if coming > 0 {
		return chain.Waiting(v1alpha1.ReasonReleasing, "waiting for hosts that are being reset")
	}
	return chain.Invalid(v1alpha1.ReasonInsufficientHosts,
		"no Host that matches is free (%s); add or fix one, or for a rollout set the MachineDeployment's maxSurge to 0", states)
}

// newClaim names the Node after the Machine, so that it never meets the Node of the host's last stay.
func newClaim(cc *controllercontext.Context, host *v1alpha1.Host) *v1alpha1.HostClaim {
	id := hostkey.ClaimID(host, cc.Object.UID)
	return &v1alpha1.HostClaim{
		ID: id, Owner: v1alpha1.ClaimOwner{Kind: clusterapi.MachineKind, Name: cc.Object.Name, UID: cc.Object.UID},
		ClusterName: cc.Machine.Spec.ClusterName, TenantID: cc.TenantID, Step: v1alpha1.ClaimJoining, Since: metav1.NewTime(cc.Now), Version: cc.Version,
		NodeName: hostkey.NodeName(cc.Machine), NodeLabels: hostkey.NodeLabels(host, id), ProviderID: "berth://" + host.Namespace + "/" + host.Name + "/" + id,
	}
}

func addresses(host *v1alpha1.Host) (found []clusterv1.MachineAddress) {
	machine := cmp.Or(host.Status.Machine, &v1alpha1.Machine{})
	if machine.Hostname != "" {
		found = append(found, clusterv1.MachineAddress{Type: clusterv1.MachineHostName, Address: machine.Hostname})
	}
	for _, text := range machine.Addresses {
		if address, err := netip.ParseAddr(text); err == nil && address.IsPrivate() {
			found = append(found, clusterv1.MachineAddress{Type: clusterv1.MachineInternalIP, Address: text})
		} else if err == nil {
			found = append(found, clusterv1.MachineAddress{Type: clusterv1.MachineExternalIP, Address: text})
		}
	}
	return found
}
