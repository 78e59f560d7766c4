// Package controllercontext holds the state of one pass over a TenantCluster.
package controllercontext

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/tenantapi"
)

// Context is shared by the resources of a pass. A resource that fails leaves
// its fields empty, and later ones do what they can without them.
type Context struct {
	*chain.Pass[*v1alpha1.TenantCluster]

	// Spec is the spec to act on: normalised, and the last valid one. Filled by acceptspec; address may add ports.
	Spec *v1alpha1.TenantClusterSpec
	// SpecRefused is true if Spec is an earlier one, since the present is not valid. Filled by acceptspec.
	SpecRefused bool
	// TemplateFault is why the template that the spec names cannot be used, if so. Filled by template.
	TemplateFault error
	// Accesses are what the tenant's TenantAccesses need of it. Filled by readaccess.
	Accesses Accesses
	// TemplatePool says what a pool of the template still has to do, while a rollout judges the tenant. Filled by templatepools.
	TemplatePool controlloop.Cause
	// Record is nil while the tenant has no keys. Filled by readkeys, or by certificates when it makes them.
	Record *tenantrecord.Record
	// Hold is set while a restore keeps the pods stopped. Filled by readkeys.
	Hold *restorehold.Hold
	// Workload is the control plane as the pass found it. Filled by workload.
	Workload Workload
	// Service is nil while there is none. Filled by address.
	Service *corev1.Service
	// WantedHost differs from the advertised host until every pod has it in its certificate. Filled by address.
	WantedHost string
	// Nodes is the latest that is known of the tenant's Nodes. Filled by workers.
	Nodes tenantapi.Nodes

	// Pools are the tenant's NodePools, in order of name. Filled by workers.
	Pools []v1alpha1.NodePool
	// Policies are those of the tenant's namespace. Filled by acceptspec.
	Policies policyrules.Set
	// Deployments are the MachineDeployments of a tenant that Cluster API owns. Filled by workers.
	Deployments []clusterapi.Workers

	// Store holds the tenant's data. DataStore is its object, and ProxyCA signs for its proxy. Filled by datastore.
	Store     etcd.Store
	DataStore *v1alpha1.DataStore
	ProxyCA   *proxyca.CA
	// ReplaceDirect is true when it is the tenant's turn to have its pods replaced by ones that use the proxy. Filled by directpods.
	ReplaceDirect bool
	// StoreReady is true when the store takes the tenant's writes. Filled by datastore.
	StoreReady bool
	// KeysReady is true when the certificates are valid, and the pods' Secret has them. Filled by certificates.
	KeysReady bool
	// FilesDigest stands for the content of the Secret that the pods mount. Filled by certificates.
	FilesDigest string
	// NewCA is the user's next CA, if a rotation to it has been asked for. Filled by certificates.
	NewCA *pki.Pair
	// NewSigningKey is likewise the user's next key for service account tokens.
	NewSigningKey *pki.SigningKey
	// AwaitsTurn is true while the pods may not start, because those of other tenants do. Filled by startturn.
	AwaitsTurn bool
	// Template stands for the pods that Spec asks for, once their Deployment is applied. Filled by serverpods.
	Template string
	// PodsReady is true when the control plane has the ready pods that it needs to serve. Filled by serverpods.
	PodsReady bool
	// RolledOut is true when just the pods that Spec asks for run, and all are ready. Filled by serverpods.
	RolledOut bool
	// EndpointReady is true when the Service exists, and there is an address to advertise. Filled by endpoint.
	EndpointReady bool
	// TunnelCurrent is true when no tunnel server with earlier keys takes traffic. Filled by tunnel.
	TunnelCurrent bool
	// APIServes is true when the API server answered the last probe that has ended. Filled by kubeconfig.
	APIServes bool
	// Access is how to reach an API server that answers, and Unreachable is true for one that does not.
	// Neither is set while a probe is under way. Filled by kubeconfig.
	Access      *tenantapi.Access
	Unreachable bool
	// EndpointFault is why the operator cannot use the advertised address, if so. Filled by kubeconfig.
	EndpointFault string
	// HostAddresses are what the host that pods dial resolves to. Filled by kubeconfig.
	HostAddresses []string
	// Connected is true when the tenant answers, and has a session. Filled by connection.
	Connected bool
	// Bootstrap is the state of what joining nodes need. Filled by bootstrap.
	Bootstrap Inside

	// stored has the decisions with which the pass began.
	stored *v1alpha1.TenantClusterStatus
}

// Accesses are the credentials that have been issued for a tenant, and have not ended.
type Accesses struct {
	// CAs are the certificates by which the API server knows them.
	CAs []byte
	// Roles maps the group of each to the ClusterRole that it is to have.
	Roles map[string]string
	// Awaited names one that a running API server has yet to accept.
	Awaited string
}

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.TenantCluster]) *Context {
	return &Context{Pass: pass, stored: decisions(&pass.Object.Status)}
}

// Name is the tenant's namespace and name.
func (c *Context) Name() types.NamespacedName { return client.ObjectKeyFromObject(c.Object) }

// History is the tenant's past.
func (c *Context) History() lifecycle.History { return lifecycle.Of(&c.Object.Status) }

// Resting returns the reason Hibernated or Sleeping if the tenant is to have no pods at all, and otherwise "".
func (c *Context) Resting() string {
	switch {
	case c.Spec != nil && c.Spec.Hibernated:
		return v1alpha1.ReasonHibernated
	case c.Object.Status.Sleep.Stopped():
		return v1alpha1.ReasonSleeping
	default:
		return ""
	}
}

// AtRest reports whether a resting tenant's control plane pods have all gone.
func (c *Context) AtRest() bool {
	return c.Resting() != "" && !c.Workload.ScaledUp && len(c.Workload.Pods) == 0
}

// Stopped reports whether the control plane is to have no pods.
func (c *Context) Stopped() bool { return c.Hold != nil || c.Resting() != "" }

// Exposed is the endpoint that the tenant's own Services are to provide.
func (c *Context) Exposed() v1alpha1.Endpoint {
	return key.Exposed(c.Spec.Endpoint, c.Object.Status.Endpoint.Kept)
}

// GatewayHosts are the tenant's names at the gateway, which its certificates must have.
func (c *Context) GatewayHosts() []string { return key.GatewayHosts(c.Object, c.Spec, c.WantedHost) }

// Holds reports whether a condition is True. A resource asks it only of its own conditions.
func (c *Context) Holds(conditionType string) bool {
	return c.Condition(conditionType).Status == metav1.ConditionTrue
}

// Done sets a step's condition True.
func (c *Context) Done(conditionType, message string) {
	c.SetCondition(conditionType, metav1.ConditionTrue, v1alpha1.ReasonAvailable, message)
}

// Await sets a step's condition False because an earlier step is not done.
func (c *Context) Await(conditionType, what string) {
	c.SetCondition(conditionType, metav1.ConditionFalse, v1alpha1.ReasonProvisioning, "Waiting for "+what+".")
}

// Failed sets a step's condition False with err, and reports err. Later resources still run.
func (c *Context) Failed(conditionType string, err error) {
	c.SetCondition(conditionType, metav1.ConditionFalse, chain.Classify(err).Reason, controlloop.Sentence(err.Error()))
	c.Report(err)
}

// Unverified sets a condition Unknown, because the condition named cause keeps it from being observed.
func (c *Context) Unverified(conditionType, cause string) {
	c.SetCondition(conditionType, metav1.ConditionUnknown, c.Condition(cause).Reason, "This cannot be checked while "+cause+" is False.")
}

// Terms are those on which the store's proxy is to serve the tenant of a record.
func (c *Context) Terms(record *tenantrecord.Record) etcd.Terms {
	return etcd.Terms{Users: record.Keyring().StoreUsers(), Prefix: record.Prefix, Quota: c.Spec.DataStore.QuotaBytes(), Stopped: c.AtRest()}
}
