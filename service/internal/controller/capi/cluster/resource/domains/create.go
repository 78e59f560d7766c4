package domains

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
	"berth.dev/berth/service/internal/controller/capi/cluster/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
)

// maxDomains is the most that a Cluster takes.
const maxDomains = 100

// EnsureCreated lists the domains, and so provisions the cluster: hosts may still come later.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	names, hosts, err := r.domains(ctx, cc.Object)
	message := fmt.Sprintf("Hosts that match: %d. Failure domains among the hosts: %d.", hosts, len(names))
	if len(names) > maxDomains {
		names, message = names[:maxDomains], fmt.Sprintf("%s Cluster API takes only the first %d.", message, maxDomains)
	}
	if err := provider.Settle(cc.Pass, v1alpha1.ConditionFailureDomainsReady, message, err); err != nil {
		return err
	}
	status := &cc.Object.Status
	status.FailureDomains, status.Initialization.Provisioned = nil, true
	for _, name := range names {
		status.FailureDomains = append(status.FailureDomains, clusterv1.FailureDomain{Name: name})
	}
	return nil
}

func (r *Resource) domains(ctx context.Context, cluster *infrav1.BerthCluster) (domains []string, matching int, err error) {
	selector, err := provider.HostSelector(cluster.Spec.Hosts, "BerthCluster "+cluster.Name)
	if err != nil {
		return nil, 0, err
	}
	var hosts v1alpha1.HostList
	if err := r.config.Reader.List(ctx, &hosts, client.InNamespace(cluster.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return nil, 0, microerror.Mask(err)
	}
	names := sets.New[string]()
	for i := range hosts.Items {
		if host := &hosts.Items[i]; host.DeletionTimestamp == nil {
			names.Insert(host.Spec.FailureDomain)
			matching++
		}
	}
	return sets.List(names.Delete("")), matching, nil
}

// EnsureDeleted has nothing to undo.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
