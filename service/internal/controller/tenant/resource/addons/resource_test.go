package addons

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

// handed is what the session was given: the names of Berth's workloads, and of the user's objects.
type handed struct {
	Workloads, Manifests []string
	Incomplete           bool
}

func observeSets(w *tt.World, _ tt.Pass) handed {
	h := handed{Incomplete: w.Tenants.Sets["manifests"].Incomplete}
	for _, object := range w.Tenants.Sets["addons"].Objects {
		if object.GetAPIVersion() == "apps/v1" {
			h.Workloads = append(h.Workloads, object.GetName())
		}
	}
	for _, object := range w.Tenants.Sets["manifests"].Objects {
		h.Manifests = append(h.Manifests, object.GetName())
	}
	return h
}

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Tenants: w.Tenants, Live: w.Objects.Live, Parses: &jobstest.Inline[tenantapi.Set]{}})
	w.Must(err)
	return r
}

func afterBootstrap(w *tt.World) tt.Method {
	w.Adjust = func(cc *controllercontext.Context) {
		cc.Bootstrap = controllercontext.Inside{Known: true, Outcome: w.Tenants.Outcomes["bootstrap"], Identities: sets.New("ConfigMap kube-system/kubelet-config")}
	}
	return newResource(w).EnsureCreated
}

func addonsReady(state string) tt.Conditions { return tt.Conditions{"AddonsReady": state} }

var standardWorkloads = []string{"coredns", "kube-proxy"}

func TestEnsureCreatedAppliesAddons(t *testing.T) {
	done := tt.Result{Conditions: addonsReady("True Available")}
	failed := tt.Result{Conditions: addonsReady("False ApplyFailed"), Errors: []string{"waiting ApplyFailed"}}
	standard := handed{Workloads: standardWorkloads}
	refuse := func(set string) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			w.Tenants.Outcomes[set] = tenantapi.Outcome{Failure: "an object of " + set + " is refused", Refused: true}
		}
	}

	tt.Run(t, afterBootstrap, observeSets, tt.Cases[handed]{
		"pods starting": {Reason: "There is no API to apply to.", Given: (*tt.World).Addressed, Want: tt.Result{Conditions: addonsReady("False Provisioning")}},
		"first outcome on its way": {
			Reason: "Handing over is not applying.",
			Given:  func(w *tt.World) { w.Addressed(); w.Connected(); w.Tenants.Pending = true },
			Want:   tt.Result{Conditions: addonsReady("False Provisioning")},
			State:  standard,
		},
		"later outcome on its way": {Reason: "What held before stands.", Given: func(w *tt.World) { w.Running(); w.Tenants.Pending = true }, State: standard},
		"no node":                  {Reason: "The agent waits for the tunnel's address.", Given: (*tt.World).Running, Want: done, State: standard},
		"a node": {
			Reason: "The agent joins the others.",
			Given:  (*tt.World).Joined,
			Want:   tt.Result{Conditions: tt.Conditions{"AddonsReady": "True Available", "AddonsRunning": "True Available"}},
			State:  handed{Workloads: []string{"coredns", "kube-proxy", "konnectivity-agent"}},
		},
		"turned off": {
			Reason: "An empty set is handed over, so that the old objects are pruned.",
			Given:  (*tt.World).Running,
			Then: func(w *tt.World) {
				w.Tenant.Spec.Addons.CoreDNS.Enabled, w.Tenant.Spec.Addons.KubeProxy.Enabled = new(false), new(false)
			},
		},
		"addon refused": {Reason: "It is no fault of a manifest.", Given: refuse("addons"), Want: failed, State: standard, Says: []string{"of addons"}},
		"bootstrap refused": {
			Reason: "A tenant that no node can join is not done.", Given: refuse("bootstrap"), Want: failed, State: standard, Says: []string{"of bootstrap"},
		},
		"API down": {
			Reason: "What cannot be observed is Unknown.",
			Given: func(w *tt.World) {
				w.Running()
				clear(w.Tenants.Sessions)
				w.Set(v1alpha1.ConditionKubeconfigReady, "False", v1alpha1.ReasonAPIUnreachable)
			},
			Want: tt.Result{Conditions: addonsReady("Unknown APIUnreachable")},
		},
	})
}

func TestEnsureCreatedAppliesManifests(t *testing.T) {
	object := func(name string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: " + name + "}}\n"
	}
	named := metav1.ObjectMeta{Namespace: "team", Name: "cni"}
	source := func(text string) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			w.Tenant.Spec.Addons.Manifests = []v1alpha1.ManifestSource{{ConfigMapName: "cni"}}
			w.Put(&corev1.ConfigMap{ObjectMeta: named, Data: map[string]string{"cni.yaml": text}})
		}
	}
	var many strings.Builder
	for i := range maxObjects + 1 {
		many.WriteString(object(fmt.Sprint("n", i)))
	}
	done := tt.Result{Conditions: addonsReady("True Available")}
	bad := tt.Result{Conditions: addonsReady("False ManifestFailed"), Errors: []string{"invalid ManifestFailed"}}
	whole := func(names ...string) handed { return handed{standardWorkloads, names, false} }
	partial := func(names ...string) handed { return handed{standardWorkloads, names, true} }

	tt.Run(t, afterBootstrap, observeSets, tt.Cases[handed]{
		"two sources": {
			Reason: "Sources go in the spec's order, and keys in order of name.",
			Given: func(w *tt.World) {
				source(object("a"))(w)
				w.Tenant.Spec.Addons.Manifests = append(w.Tenant.Spec.Addons.Manifests, v1alpha1.ManifestSource{SecretName: "cni"})
				w.Put(&corev1.Secret{ObjectMeta: named, Data: map[string][]byte{"2": []byte(object("c")), "1": []byte(object("b"))}})
			},
			Want:  done,
			State: whole("a", "b", "c"),
		},
		"bad document": {
			Reason: "The others apply, nothing is pruned, and the message says where to look.",
			Given:  source(object("a") + "---\n{\n" + object("b")),
			Want:   bad,
			State:  partial("a", "b"),
			Says:   []string{"ConfigMap cni, key cni.yaml, document 2", "Nothing is pruned"},
		},
		"fixed": {
			Reason: "Pruning goes on with no edit of the spec.",
			Given:  source("{"),
			Then: func(w *tt.World) {
				w.Put(&corev1.ConfigMap{ObjectMeta: named, Data: map[string]string{"a": object("a")}})
			},
			Want:  done,
			State: whole("a"),
		},
		"source deleted": {
			Reason: "A missing source is not an empty one.",
			Given:  source(object("a")),
			Then:   func(w *tt.World) { w.Remove(&corev1.ConfigMap{ObjectMeta: named}) },
			Want:   bad,
			State:  partial(),
			Says:   []string{"ConfigMap team/cni does not exist"},
		},
		"file of no bytes": {Reason: "It is what a failed download leaves.", Given: source(""), Want: bad, State: partial(), Says: []string{"key cni.yaml is empty"}},
		"only a comment":   {Reason: "It is what a template may render.", Given: source("---\n# none\n"), Want: bad, State: partial(), Says: []string{"is empty"}},
		"one key of two is empty": {
			Reason: "Its objects would go just the same.",
			Given: func(w *tt.World) {
				source("")(w)
				w.Put(&corev1.ConfigMap{ObjectMeta: named, Data: map[string]string{"a": object("a"), "b": "{apiVersion: v1, kind: List, items: []}"}})
			},
			Want:  bad,
			State: partial("a"),
			Says:  []string{"ConfigMap cni, key b is empty", "Nothing is pruned"},
		},
		"source without keys": {
			Reason: "It holds no object.",
			Given:  func(w *tt.World) { source("")(w); w.Put(&corev1.ConfigMap{ObjectMeta: named}) },
			Want:   bad,
			State:  partial(),
			Says:   []string{"ConfigMap cni is empty"},
		},
		"the quota's policy": {
			Reason: "A manifest could otherwise keep lifting the quota.",
			Given:  source("{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: berth-quota}}"),
			Want:   bad,
			State:  partial(),
		},
		"object twice": {
			Reason: "The two would fight.", Given: source(object("a") + object("a")), Want: bad, State: partial("a"), Says: []string{"is also in"},
		},
		"an addon's object": {
			Reason: "The sets would fight.", Given: source(object("coredns")), Want: bad, State: partial(), Says: []string{"turn that addon off"},
		},
		"bootstrap's object":  {Reason: "The sets would fight.", Given: source(object("kubelet-config")), Want: bad, State: partial()},
		"an inventory's name": {Reason: "It decides what is pruned.", Given: source(object("berth-addons")), Want: bad, State: partial()},
		"too many":            {Reason: "The inventory must fit.", Given: source(many.String()), Want: bad, State: partial(), Says: []string{"more than 1000"}},
		"in place of an addon": {
			Reason: "With the addon off, its names are free.",
			Given:  func(w *tt.World) { source(object("coredns"))(w); w.Tenant.Spec.Addons.CoreDNS.Enabled = new(false) },
			Want:   done,
			State:  handed{Workloads: []string{"kube-proxy"}, Manifests: []string{"coredns"}},
		},
		"refused": {
			Reason: "The user must act.",
			Given:  source(object("a")),
			Then: func(w *tt.World) {
				w.Tenants.Outcomes["manifests"] = tenantapi.Outcome{Failure: "document 1 is refused", Refused: true}
			},
			Want:  bad,
			State: whole("a"),
			Says:  []string{"document 1 is refused"},
		},
		"not answered": {
			Reason: "That is no fault of the manifest.",
			Given:  source(object("a")),
			Then: func(w *tt.World) {
				w.Tenants.Outcomes["manifests"] = tenantapi.Outcome{Failure: "the API server answers 503"}
			},
			Want:  tt.Result{Conditions: addonsReady("False ApplyFailed"), Errors: []string{"waiting ApplyFailed"}},
			State: whole("a"),
		},
		"still bad while an outcome is on its way": {
			Reason: "The stall stands.",
			Given:  source("{"),
			Then:   func(w *tt.World) { w.Tenants.Pending = true },
			Want:   tt.Result{Errors: bad.Errors},
			State:  partial(),
		},
	})
}

func TestPassDoesNotWaitForParsing(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	w.Tenant.Spec.Addons.Manifests = []v1alpha1.ManifestSource{{ConfigMapName: "cni"}}
	w.Put(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "cni"}, Data: map[string]string{"a": blockMap("a")}})
	afterBootstrap(w)
	r := newResource(w)
	r.config.Parses = &jobstest.Inline[tenantapi.Set]{Pending: true}
	testenv.Equal(t, "what held stands", tt.Result{}, w.Call(r.EnsureCreated).Result)
	_, handed := w.Tenants.Sets["manifests"]
	testenv.Equal(t, "an empty set, which would prune, is handed over", false, handed)
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observeSets, tt.Cases[handed]{
		"running tenant": {Reason: "Retained data keeps its objects.", Given: func(w *tt.World) { w.Joined(); w.Terminating() }},
		"never started":  {Reason: "Deletion succeeds where creation never ran.", Given: (*tt.World).Terminating},
	})
}
