package tenantcluster

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
)

// desired returns live with the control plane's marks and spec.
func desired(
	cc *controllercontext.Context, given controlplanev1.BerthControlPlaneSpec, cluster *clusterv1.Cluster, live *v1alpha1.TenantCluster,
) *v1alpha1.TenantCluster {
	next, spec := live.DeepCopy(), given.DeepCopy()
	metav1.SetMetaDataLabel(&next.ObjectMeta, clusterv1.ClusterNameLabel, cluster.Name)
	if !cc.Owner().Controls(next) {
		delete(next.Annotations, v1alpha1.MinimumVersionAnnotation)
		next.OwnerReferences = append(next.OwnerReferences, *cc.Owner().Reference)
	}
	if refresh := cc.Object.Annotations[v1alpha1.RefreshComponentsAnnotation]; refresh != "" {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, v1alpha1.RefreshComponentsAnnotation, refresh)
	}
	// What a control plane cannot say, such as deletionProtection, stays as it is. A template's part in that becomes the tenant's own.
	next.Spec = *tenantstate.Asked(live)
	next.Spec.TemplateName = ""
	to, pods := &next.Spec, &next.Spec.ControlPlane
	to.Version, to.Hibernated, to.Network = spec.Version, spec.Hibernated, network(cluster.Spec.ClusterNetwork, to.Network)
	to.Endpoint, to.DataStore, to.Kubelet, to.Addons = spec.Endpoint, spec.DataStore, spec.Kubelet, spec.Addons
	to.Authentication, to.Audit, to.Certificates, to.Backup = spec.Authentication, spec.Audit, spec.Certificates, spec.Backup
	to.Authorization, to.Encryption = spec.Authorization, spec.Encryption
	// Cluster API's controllers stay connected, and would wake the tenant at once.
	to.Sleep = v1alpha1.Sleep{}
	to.DeletionPolicy, pods.Replicas = cmp.Or(spec.DeletionPolicy, to.DeletionPolicy), spec.Replicas
	pods.APIServer, pods.ControllerManager, pods.Scheduler = spec.APIServer, spec.ControllerManager, spec.Scheduler
	pods.NodeSelector, pods.Tolerations, pods.Affinity = spec.NodeSelector, spec.Tolerations, spec.Affinity
	pods.PodLabels, pods.PodAnnotations, pods.Sidecars, pods.ShutdownDelay = spec.PodLabels, spec.PodAnnotations, spec.Sidecars, spec.ShutdownDelay
	pods.PriorityClassName, pods.ImagePullSecrets = spec.PriorityClassName, spec.ImagePullSecrets
	// Cluster API never lets go of an endpoint, so the certificate must not either.
	for _, host := range []string{spec.ControlPlaneEndpoint.Host, cluster.Spec.ControlPlaneEndpoint.Host} {
		if sans := &next.Spec.Endpoint.ExtraSANs; host != "" && !strings.EqualFold(host, live.Status.Endpoint.Host) && !slices.Contains(*sans, host) {
			*sans = append(*sans, host)
		}
	}
	to.Default()
	return next
}

// network takes what the Cluster leaves out from the tenant's, and else from the defaults.
func network(given clusterv1.ClusterNetwork, live v1alpha1.Network) v1alpha1.Network {
	if len(given.Pods.CIDRBlocks) > 0 {
		live.PodCIDRs = given.Pods.CIDRBlocks
	}
	if len(given.Services.CIDRBlocks) > 0 {
		live.ServiceCIDRs = given.Services.CIDRBlocks
	}
	live.DNSDomain = cmp.Or(given.ServiceDomain, live.DNSDomain)
	live.Default()
	return live
}
