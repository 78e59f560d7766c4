package v1alpha1

// Labels on the objects that Berth makes.
const (
	// TenantIDLabel holds the status.id of the tenant that an object was made for.
	TenantIDLabel = "berth.dev/tenant-id"
	// DataStoreIDLabel holds the status.id of the DataStore that an object was made for.
	DataStoreIDLabel = "berth.dev/datastore-id"
	// ScheduledLabel marks, with the value "true", a TenantBackup that a schedule made. Retention counts and erases only these.
	ScheduledLabel = "berth.dev/scheduled"
)

// Annotations that users set.
const (
	// PausedAnnotation stops all work on an object, deletion included, unless its value is "false".
	PausedAnnotation = "berth.dev/paused"
	// ClusterAPIPausedAnnotation does the same, whatever its value.
	ClusterAPIPausedAnnotation = "cluster.x-k8s.io/paused"
	// RefreshComponentsAnnotation makes a tenant take up the running Berth's
	// images and rendering, and the present revision of its template, each time its value changes.
	RefreshComponentsAnnotation = "berth.dev/refresh-components"
)

// LastUsedAnnotation is when a client last used a tenant that has spec.sleep, in RFC 3339. The gateway and "berth wake" set it.
// A time after status.sleep.since wakes the tenant.
const LastUsedAnnotation = "berth.dev/last-used"

// NodeCAAnnotation is on a tenant's Node. By it the node reports the CA that it trusts and has its
// certificate from: the SHA-256 of that CA's certificate, in hexadecimal.
const NodeCAAnnotation = "berth.dev/ca"

// KubeconfigKey is the key of the kubeconfig in the Secret that status.kubeconfigSecretName names.
const KubeconfigKey = "value"

// Labels of what belongs to hosts and pools.
const (
	// HostIDLabel holds a Host's status.id, on the objects made for it.
	HostIDLabel = "berth.dev/host-id"
	// PoolIDLabel holds a NodePool's status.id, on its Nodes.
	PoolIDLabel = "berth.dev/pool-id"
	// ClaimIDLabel holds a Host's status.claim.id, on its Node.
	ClaimIDLabel = "berth.dev/claim-id"
)

// ControlPlaneIDLabel marks the Secrets that a BerthControlPlane makes for its Cluster.
const ControlPlaneIDLabel = "berth.dev/control-plane-id"

// Annotations that a FleetRollout sets on a tenant, in place of changing its spec.
const (
	// MinimumVersionAnnotation stays after the rollout. The tenant runs the newer of it and spec.version.
	MinimumVersionAnnotation = "berth.dev/minimum-version"
	// RolloutAnnotation names the one rollout that is changing the tenant.
	RolloutAnnotation = "berth.dev/rollout"
	// TakenBackAnnotation is when that rollout took its version or template back, while it waits for the tenant to settle.
	TakenBackAnnotation = "berth.dev/rollout-taken-back"
)

// PolicyIDLabel marks the ResourceQuotas that a TenantPolicy makes.
const PolicyIDLabel = "berth.dev/policy-id"

// TeamRole is the ClusterRole whose holders in a namespace may read its policies, and the kubeconfigs of its claims and accesses.
const TeamRole = "berth-team"

// TeamLabel marks the roles and bindings by which they may.
const TeamLabel = "berth.dev/team"
