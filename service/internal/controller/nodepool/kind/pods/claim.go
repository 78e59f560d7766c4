package pods

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"net/netip"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/hostkey"
	"berth.dev/berth/service/internal/workers/nodedisk"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// Offer implements [controllercontext.Kind]. It first offers the nodes whose disks are kept, so that their volumes come back.
func (k Kind) Offer(ctx context.Context, cc *controllercontext.Context, wanted int) (free []*v1alpha1.Host, err error) {
	if cc.Forbidden {
		return nil, nil
	}
	if others := cc.Nodes.Names(func(n tenantapi.Node) bool { return n.Ready && !n.Own }); others != "" && cc.TenantSpec().Addons.CNI.On() {
		cc.Report(chain.Invalid(v1alpha1.ReasonValidationFailed, "tenant %s has other nodes, %s, whose pods could not reach those of this pool; "+
			"remove those Nodes, or turn off the tenant's spec.addons.cni and bring a CNI that spans both", cc.Tenant.Name, others))
		return nil, nil
	}
	kept, err := k.keptDisks(ctx, cc)
	if err != nil {
		return nil, err
	}
	var withDisk, without []*v1alpha1.Host
	for n := range maxOrdinal {
		// The claim's ID follows from the UID and the version.
		host := &v1alpha1.Host{ObjectMeta: metav1.ObjectMeta{Name: poolkey.NodeName(cc.Object, n), ResourceVersion: cc.Object.ResourceVersion}}
		host.UID, host.Status.Conditions = types.UID(host.Name), []metav1.Condition{reachable(controllercontext.Workload{})}
		if cc.NodeOf(host) == nil && kept[host.Name] != "" {
			withDisk = append(withDisk, host)
		} else if cc.NodeOf(host) == nil && len(without) < wanted {
			without = append(without, host)
		}
	}
	free = slices.Concat(withDisk, without)[:min(wanted, len(withDisk)+len(without))]
	cc.Hosts = append(cc.Hosts, free...)
	sortHosts(cc)
	return free, nil
}

// maxOrdinal leaves room for the most replicas, and as many that are leaving.
const maxOrdinal = 500

// keptDisks maps the names of the tenant's Nodes, present and former, to those of their disks.
func (k Kind) keptDisks(ctx context.Context, cc *controllercontext.Context) (map[string]string, error) {
	var disks corev1.PersistentVolumeClaimList
	of := client.MatchingLabels{v1alpha1.TenantIDLabel: cc.Tenant.Status.ID, v1alpha1.NodeKindLabel: poolkey.NodeKind(cc.Object)}
	if err := k.Objects.Client.List(ctx, &disks, client.InNamespace(cc.Object.Namespace), of); err != nil {
		return nil, microerror.Mask(fmt.Errorf("cannot list the nodes' disks: %w", err))
	}
	kept := map[string]string{}
	for i, disk := range disks.Items {
		if disk.DeletionTimestamp == nil {
			kept[nodedisk.Node(&disks.Items[i])] = disk.Name
		}
	}
	return kept, nil
}

// Claim implements [controllercontext.Kind]. It changes only the pass's copy of the status, which the resource nodestatus stores.
func (k Kind) Claim(ctx context.Context, cc *controllercontext.Context, host *v1alpha1.Host, claim *v1alpha1.HostClaim) error {
	if equality.Semantic.DeepEqual(host.Status.Claim, claim) {
		return nil
	}
	status := &cc.Object.Status
	switch node := cc.NodeOf(host); {
	case claim == nil:
		status.Nodes = slices.DeleteFunc(status.Nodes, func(n v1alpha1.PoolNode) bool { return n.Claim.NodeName == host.Name })
		cc.Hosts = slices.DeleteFunc(slices.Clone(cc.Hosts), func(other *v1alpha1.Host) bool { return other == host })
	case node != nil:
		node.Claim = *claim
	default:
		added, err := k.newNode(ctx, cc, *claim)
		if err != nil {
			return err
		}
		status.Nodes = append(status.Nodes, added)
	}
	host.Status.Claim, cc.NodesChanged = claim.DeepCopy(), true
	cc.RequeueAfter(0)
	return nil
}

func (k Kind) newNode(ctx context.Context, cc *controllercontext.Context, claim v1alpha1.HostClaim) (v1alpha1.PoolNode, error) {
	kept, keptErr := k.keptDisks(ctx, cc)
	pools, poolsErr := poolkey.Serving(ctx, k.Objects.Client, cc.Tenant)
	taken := sets.New[string]()
	for _, pool := range append(pools, *cc.Object) {
		for _, node := range pool.Status.Nodes {
			taken.Insert(node.Address)
		}
	}
	name := naming.Label(claim.NodeName, 40) + "-" + naming.Digest(10, claim.TenantID, claim.NodeName, poolkey.NodeKind(cc.Object))
	return v1alpha1.PoolNode{
		Claim:      claim,
		ObjectName: cmp.Or(kept[claim.NodeName], name),
		Address:    freeAddress(poolkey.NodeNetwork(cc.TenantSpec().Network), claim.NodeName, taken).String(),
	}, errors.Join(keptErr, poolsErr)
}

// freeAddress starts at a point of a /16 that follows from the name, so that pools which grow at the same moment choose apart.
func freeAddress(network netip.Prefix, name string, taken sets.Set[string]) netip.Addr {
	address := network.Addr().As4()
	for offset := uint16(crc32.ChecksumIEEE([]byte(name))); ; offset++ {
		address[2], address[3] = byte(offset>>8), byte(offset)
		// The first are the network's own and the router's, and the last is for broadcasts.
		if candidate := netip.AddrFrom4(address); offset > 1 && offset < math.MaxUint16 && !taken.Has(candidate.String()) {
			return candidate
		}
	}
}

// AwaitsJoin implements [controllercontext.Kind]. A second answer would end the token of the first, so the cache is not believed.
func (k Kind) AwaitsJoin(ctx context.Context, cc *controllercontext.Context, host *v1alpha1.Host) (bool, error) {
	request, secret := host.Status.Agent.JoinRequest, &corev1.Secret{ObjectMeta: cc.Named(*cc.NodeOf(host))}
	if request == "" {
		return false, nil
	}
	found, err := k.Objects.Uncached().Find(ctx, secret)
	return found && !hostkey.Answers(secret.Data, request), err
}

// Answer implements [controllercontext.Kind].
func (k Kind) Answer(ctx context.Context, cc *controllercontext.Context, host *v1alpha1.Host, join agentprotocol.Join) error {
	_, err := k.Objects.Uncached().EditSecret(ctx, poolkey.Objects(cc.Object), cc.Named(*cc.NodeOf(host)), func(data map[string][]byte) (err error) {
		data[agentprotocol.JoinKey], err = json.Marshal(join)
		return microerror.Mask(err)
	})
	return err
}
