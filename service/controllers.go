package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/giantswarm/microerror"
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"berth.dev/berth/flag"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/controller/backup"
	"berth.dev/berth/service/internal/controller/capi/cluster"
	"berth.dev/berth/service/internal/controller/capi/controlplane"
	"berth.dev/berth/service/internal/controller/capi/machine"
	"berth.dev/berth/service/internal/controller/clusterprofile"
	"berth.dev/berth/service/internal/controller/datastore"
	"berth.dev/berth/service/internal/controller/deletedtenant"
	"berth.dev/berth/service/internal/controller/disk"
	"berth.dev/berth/service/internal/controller/host"
	"berth.dev/berth/service/internal/controller/nodepool"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/controller/restore"
	"berth.dev/berth/service/internal/controller/rollout"
	"berth.dev/berth/service/internal/controller/team"
	"berth.dev/berth/service/internal/controller/tenant"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/controller/tenantaccess"
	"berth.dev/berth/service/internal/controller/tenantclaim"
	"berth.dev/berth/service/internal/controller/tenantpolicy"
	"berth.dev/berth/service/internal/controller/tenantpool"
	"berth.dev/berth/service/internal/controller/tenanttemplate"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/kube/foreign"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyreport"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/claims"
)

// addControllers builds what the controllers share, and adds each to the manager.
func addControllers(ctx context.Context, mgr manager.Manager, settings flag.Operator, sessions *tenantapi.Sessions, metrics prometheus.Registerer) error {
	indexed, err := indexLabels(ctx, mgr.GetFieldIndexer(), mgr.GetClient())
	if err != nil {
		return microerror.Mask(err)
	}
	capi := clusterapi.Kinds()
	objects := capi.Route(owned.Objects{Client: indexed, Live: mgr.GetAPIReader()})
	stores := etcd.NewPool(objects, settings.Namespace)
	context.AfterFunc(ctx, stores.CloseAll)

	if store := settings.DefaultStore; store.Create {
		managed := v1alpha1.ManagedEtcd{Replicas: store.Replicas, Size: &store.Size.Quantity, StorageClassName: store.StorageClass}
		if err := mgr.Add(datastore.MakeDefault(objects, managed)); err != nil {
			return microerror.Mask(err)
		}
	}
	names, err := foreign.Setup(mgr)
	if err != nil {
		return err
	}
	hosts, reports := claims.New(objects), proxyreport.NewPoller(objects, settings.Namespace)
	buckets := policies.Buckets{Buckets: bucket.New(objects.Live), Objects: objects}
	return errors.Join(
		mgr.Add(reports),
		metrics.Register(reports),
		rollout.Setup(mgr, objects),
		tenantpolicy.Setup(mgr, objects),
		tenanttemplate.Setup(mgr, tenanttemplate.Config{Objects: objects, Accept: validation.Accept}),
		tenantpool.Setup(mgr, tenantpool.Config{Objects: objects, CostLabels: settings.CostLabels}),
		tenantclaim.Setup(mgr, tenantclaim.Config{Objects: objects, CostLabels: settings.CostLabels}),
		tenantaccess.Setup(ctx, mgr, tenantaccess.Config{Objects: objects, Namespace: settings.Namespace}),
		team.Setup(mgr, objects),
		clusterprofile.Setup(mgr, objects, settings.Namespace),
		capi.Setup(mgr),
		controlplane.New(objects, settings.Namespace).Setup(mgr, capi, objects),
		cluster.New(objects).Setup(mgr, capi, objects),
		machine.New(objects, hosts).Setup(mgr, capi, objects),
		host.Setup(mgr, host.Config{Objects: objects, Mirror: settings.HostMirror}),
		nodepool.Setup(ctx, mgr, nodepool.Config{
			Objects: objects, Claims: hosts, Workers: sessions, Namespace: settings.Namespace,
			Nodes: nodespec.Settings(settings.Nodes), BlockedRanges: settings.BlockedRanges, Gateway: gatewayname.Gateway(settings.Gateway),
			GracePeriod: settings.DeletionGracePeriod, FailedAfter: settings.FailedAfter,
		}),
		disk.Setup(mgr, objects, settings.Namespace),
		datastore.Setup(ctx, mgr, datastore.Config{
			Objects: objects, Stores: stores, Namespace: settings.Namespace, Image: settings.EtcdImage, Berth: podspec.Image(settings.Image),
			AssignedUserIDs: settings.AssignedUserIDs,
		}),
		restore.Setup(ctx, mgr, names, restore.Config{Objects: objects, Stores: stores, Buckets: buckets, Namespace: settings.Namespace}),
		deletedtenant.Setup(mgr, deletedtenant.Config{Objects: objects, Stores: stores, Namespace: settings.Namespace, GracePeriod: settings.DeletionGracePeriod}),
		backup.Setup(ctx, mgr, backup.Config{Objects: objects, Stores: stores, Buckets: buckets, Secrets: sessions, Namespace: settings.Namespace}),
		tenant.Setup(ctx, mgr, tenant.Config{
			Objects:       objects,
			Foreign:       names,
			Stores:        stores,
			Sessions:      sessions,
			Reports:       reports,
			ClusterDomain: clusterDomain(settings.ClusterDomain),
			ClusterAPI:    capi,
			Namespace:     settings.Namespace,
			Releases:      settings.Versions,
			Components: v1alpha1.Components{
				ImageRegistry:      settings.ImageRegistry,
				CoreDNS:            settings.CoreDNSImage,
				KonnectivityServer: settings.KonnectivityServerImage,
				KonnectivityAgent:  settings.KonnectivityAgentImage,
				AssignedUserIDs:    settings.AssignedUserIDs,
			},
			Gateway:             gatewayname.Gateway(settings.Gateway),
			ConcurrentStarts:    settings.ConcurrentStarts,
			DefaultHost:         settings.EndpointHost,
			BlockedRanges:       settings.BlockedRanges,
			IPv4Only:            !hasIPv6(),
			LoadBalancerOnNodes: settings.LoadBalancerOnNodes,
			GracePeriod:         settings.DeletionGracePeriod,
			CostLabels:          settings.CostLabels,
			FailedAfter:         settings.FailedAfter,
			Workers:             settings.Workers,
		}),
	)
}

// hasIPv6 judges the management cluster's pods by the operator's own.
func hasIPv6() bool {
	addresses, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(addresses, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.To4() == nil && network.IP.IsGlobalUnicast()
	})
}

// clusterDomain returns the given domain, or else asks DNS until that has answered once.
func clusterDomain(given string) func(context.Context) (string, error) {
	var known atomic.Pointer[string]
	known.Store(&given)
	return func(ctx context.Context) (string, error) {
		if domain := *known.Load(); domain != "" {
			return domain, nil
		}
		const service = "kubernetes.default.svc"
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		name, err := net.DefaultResolver.LookupCNAME(ctx, service)
		domain, found := strings.CutPrefix(strings.TrimSuffix(name, "."), service+".")
		if !found {
			return "", fmt.Errorf("DNS does not tell the management cluster's domain (%w); set BERTH_CLUSTER_DOMAIN in the chart's operator.env",
				cmp.Or(err, errors.New("it answers "+name)))
		}
		known.Store(&domain)
		return domain, nil
	}
}
