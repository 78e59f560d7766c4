package tenanttest

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

// World is a simulated management cluster with one ready DataStore, and a tenant
// that has just been applied.
type World struct {
	*testenv.Cluster
	// Tenant is what the next pass starts from. A pass leaves its status here.
	Tenant *v1alpha1.TenantCluster
	// Workload is what the next pass has in its context.
	Workload controllercontext.Workload
	Now      time.Time

	Records tenantrecord.Records
	Store   *etcdtest.Store
	Probes  *Probes
	Tenants *Tenants
	Reports *Reports

	// Adjust, if set, changes the context of each pass before the resource gets it.
	Adjust func(*controllercontext.Context)
}

// NewWorld returns a world whose tenant is team/demo.
func NewWorld(t testing.TB) *World {
	t.Helper()
	w := &World{
		Cluster: testenv.NewCluster(t), Tenant: Tenant("team", "demo"), Now: Now, Store: &etcdtest.Store{}, Probes: &Probes{}, Tenants: newTenants(t),
		Reports: &Reports{},
	}
	w.Describe, w.Probes.Result.Addresses = describe, HostAddress
	w.Records = tenantrecord.Records{Objects: w.Objects, Namespace: BerthNamespace}
	w.Put(DataStore(StoreName, metav1.ConditionTrue),
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: BerthNamespace, Name: proxyca.SecretName}, Data: proxyKeys()})
	return w
}

// StatusWrite is how a write of the tenant's status is listed.
const StatusWrite = "status TenantCluster demo"

// describe spells a request as "create Secret demo-ID-pki". "keyring" stands for the name of any keyring, and "kept" for that of a deleted tenant's.
func describe(r testenv.Request) string {
	name := short(r.Name)
	if r.Namespace == BerthNamespace && strings.HasPrefix(name, "keys-") {
		name = "keyring"
	} else if r.Namespace == BerthNamespace && strings.HasPrefix(name, "kept-") {
		name = "kept"
	}
	return r.Verb + " " + r.Kind + " " + name
}

// short puts "-ID" for a dash and [ID].
func short(text string) string { return strings.ReplaceAll(text, "-"+ID, "-ID") }

// Owned labels object as made for the tenant, and returns it.
func (w *World) Owned(object client.Object) client.Object {
	object.SetLabels(key.Owner(w.Tenant).Labels(object.GetLabels()))
	return object
}
