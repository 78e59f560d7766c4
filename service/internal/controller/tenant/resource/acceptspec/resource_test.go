package acceptspec

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/restorehold"
)

// recheckSources is how soon a Secret or ConfigMap of the user is read again.

func newResource(w *tt.World) *Resource {
	w.Adjust = func(cc *controllercontext.Context) { cc.Spec = nil }
	r, err := New(Config{Objects: w.Objects, Namespace: tt.BerthNamespace, Components: tt.Components(), Releases: tt.Releases()})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return tt.Storing(newResource(w).EnsureCreated) }

func TestEnsureCreatedAcceptsTheSpec(t *testing.T) {
	// Version is that of the spec that later resources act on.
	type state struct{ Version, Registry, DNS string }
	observe := func(w *tt.World, pass tt.Pass) state {
		s := state{Registry: w.Tenant.Status.Components.ImageRegistry, DNS: w.Tenant.Status.DNSServiceIP}
		if pass.Spec != nil {
			s.Version = pass.Spec.Version
		}
		return s
	}
	const older, dns = "older.example.com", "10.96.0.10"
	// pinned is a tenant that an earlier Berth, with another registry, started.
	pinned := func(edit func(*v1alpha1.TenantCluster)) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			record, err := w.Records.Get(t.Context(), w.Context().Name())
			w.Must(err)
			record.Version = tt.Version
			w.Must(w.Records.Save(t.Context(), record))
			w.Tenant.Status.Components.ImageRegistry, w.Tenant.Status.DNSServiceIP = older, dns
			edit(w.Tenant)
		}
	}
	mountAudit := func(t *v1alpha1.TenantCluster) {
		t.Spec.ControlPlane.APIServer.ExtraVolumes = []v1alpha1.Volume{{MountPath: "/etc/audit", ConfigMapName: "audit"}}
	}
	invalid := []string{"invalid ValidationFailed"}
	unchanged := state{tt.Version, older, dns}

	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"loose spelling": {
			Reason: "Later resources get the canonical spec.",
			Given:  func(w *tt.World) { w.Tenant.Spec.Version = " 1.34.3\n" },
			Want:   tt.Stored,
			State:  state{tt.Version, tt.Registry, dns},
		},
		"IPv6 first": {
			Reason: "The DNS address is the tenth of the first service range.",
			Given: func(w *tt.World) {
				network := &w.Tenant.Spec.Network
				network.PodCIDRs, network.ServiceCIDRs = []string{"fd00:10::/56", "10.244.0.0/16"}, []string{"FD00:20::5/108", "10.96.0.0/12"}
			},
			Want:  tt.Stored,
			State: state{tt.Version, tt.Registry, "fd00:20::a"},
		},
		"invalid from the start": {
			Reason: "Nothing is made for a spec that cannot start.",
			Given:  func(w *tt.World) { w.Tenant.Spec.Version = "latest" },
			Want:   tt.Result{Errors: invalid, Stopped: true},
			Says:   []string{"spec.version"},
		},
		"other network over retained data": {
			Reason: "The data holds addresses of the earlier ranges.",
			Given:  func(w *tt.World) { w.Put(w.Keyring()); w.Tenant.Spec.Network.ServiceCIDRs = []string{"10.64.0.0/16"} },
			Want:   tt.Result{Errors: invalid, Stopped: true},
			Says:   []string{"spec.network", "10.96.0.0/12"},
		},
		"bad edit": {
			Reason: "A running tenant is kept up by its last valid spec.",
			Given: pinned(func(t *v1alpha1.TenantCluster) {
				t.Spec.Version, t.Spec.ControlPlane.APIServer.ExtraArgs = "v1.34.4", []v1alpha1.Arg{{Name: "etcd-prefix"}}
			}),
			Want:  tt.Result{Errors: invalid},
			State: unchanged,
			Says:  []string{"--etcd-prefix", "last valid spec"},
		},
		"minor with no known release": {
			Reason: "A change is judged against what runs.",
			Given:  pinned(func(t *v1alpha1.TenantCluster) { t.Spec.Version = "v1.38.0" }),
			Want:   tt.Result{Errors: invalid},
			State:  unchanged,
		},
		"moved by a restore": {
			Reason: "The spec names the old store until the restore changes it, which is no fault of the user's.",
			Given: func(w *tt.World) {
				pinned(func(t *v1alpha1.TenantCluster) { t.Spec.DataStore.Name = t.Status.DataStore.Name })(w)
				record, err := w.Records.Get(t.Context(), w.Context().Name())
				w.Must(err)
				record.DataStore, record.Hold = "other", &restorehold.Hold{Previous: w.Tenant.Status.DataStore, Switched: true}
				w.Must(w.Records.Save(t.Context(), record))
			},
			Want:  tt.Stored,
			State: unchanged,
		},
		"missing volume": {
			Reason: "It is named.",
			Given:  pinned(mountAudit),
			Want:   tt.Result{Errors: invalid},
			State:  unchanged,
			Says:   []string{"spec.controlPlane.apiServer.extraVolumes[0]: ConfigMap team/audit does not exist; create it"},
		},
		"volume appears": {
			Reason: "The spec is accepted with no further edit.",
			Given:  pinned(mountAudit),
			Then: func(w *tt.World) {
				w.Put(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "audit"}})
			},
			Want:  tt.Result{Writes: tt.Stored.Writes, Stopped: true},
			State: unchanged,
		},
		"volume deleted": {
			Reason: "No pod could start again, so it is named before one has to.",
			Given: func(w *tt.World) {
				pinned(mountAudit)(w)
				w.Put(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "audit"}})
			},
			Then: func(w *tt.World) {
				w.Remove(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "audit"}})
			},
			Want:  tt.Result{Errors: invalid},
			State: unchanged,
			Says:  []string{"ConfigMap team/audit does not exist"},
		},
		"memory without its unit": {
			Reason: "The edit is refused, and the tenant runs on.",
			Given: pinned(func(t *v1alpha1.TenantCluster) {
				t.Spec.Addons.CoreDNS.Resources = &corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse("170m")}}
			}),
			Want:  tt.Result{Errors: invalid},
			State: unchanged,
			Says:  []string{"spec.addons.coreDNS.resources: memory is 170m"},
		},
		"Berth upgraded": {
			Reason: "The tenant keeps its components.",
			Given:  pinned(func(*v1alpha1.TenantCluster) {}),
			State:  unchanged,
		},
		"new version": {
			Reason: "The pods restart anyway, so they take the new components.",
			Given:  pinned(func(t *v1alpha1.TenantCluster) { t.Spec.Version = "v1.35.0" }),
			Want:   tt.Stored,
			State:  state{"v1.35.0", tt.Registry, dns},
		},
		"target taken back": {
			Reason: "Going back from a minor that never ran is no downgrade, and no reason for new components.",
			Given:  pinned(func(t *v1alpha1.TenantCluster) { t.Spec.Version = "v1.35.0" }),
			Then:   func(w *tt.World) { w.Tenant.Spec.Version, w.Tenant.Status.Components.ImageRegistry = tt.Version, older },
			Want:   tt.Stored,
			State:  unchanged,
		},
		"refresh asked for": {
			Reason: "The annotation takes up the new components.",
			Given: pinned(func(t *v1alpha1.TenantCluster) {
				t.Annotations = map[string]string{v1alpha1.RefreshComponentsAnnotation: "1"}
			}),
			Want:  tt.Stored,
			State: state{tt.Version, tt.Registry, dns},
		},
		"refresh already done": {
			Reason: "Each value of the annotation acts once.",
			Given: pinned(func(t *v1alpha1.TenantCluster) {
				t.Annotations, t.Status.Components.Refresh = map[string]string{v1alpha1.RefreshComponentsAnnotation: "1"}, "1"
			}),
			State: unchanged,
		},
	})
}
