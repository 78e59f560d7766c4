package scope

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Namespaces []string
	Tenants    int32
}

func calling(deleting bool) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		r, err := New(Config{Reader: w.Objects.Client, Live: w.Objects.Live})
		w.Must(err)
		cc, method := controllercontext.New(chain.NewPass(w.Objects.Client, w.Others[0].(*v1alpha1.TenantPolicy), w.Now)), r.EnsureCreated
		if deleting {
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, cc, method)
		return state{sets.List(cc.Namespaces), cc.Object.Status.Tenants}, errs
	}
}

func given(spec v1alpha1.TenantPolicySpec) func(*ft.World) {
	return func(w *ft.World) {
		w.Others = append(w.Others, &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: spec})
		for _, name := range []string{"other", ft.Namespace, "going"} {
			w.Others = append(w.Others, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{name: ""}}})
		}
		ft.Deleted(w.Others[3], 0)
	}
}

func TestEnsureCreated(t *testing.T) {
	all, invalid := state{[]string{"other", ft.Namespace}, 1}, []string{"invalid ValidationFailed"}
	labelled := func(name string) func(*ft.World) {
		return given(v1alpha1.TenantPolicySpec{NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{name: ""}}})
	}
	defaults := func(d v1alpha1.PolicyDefaults) func(*ft.World) { return given(v1alpha1.TenantPolicySpec{Defaults: d}) }
	cpu := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
	}
	ft.Run(t, calling(false), ft.Cases[state]{
		"no selector takes all that stay": {Given: given(v1alpha1.TenantPolicySpec{}), State: all},
		"a selector takes its own":        {Given: labelled("other"), State: state{Namespaces: []string{"other"}}},
		"a faulty one takes none":         {Given: labelled("a b"), Want: invalid, Says: []string{"spec.namespaceSelector"}},
		"a faulty range is named": {
			Given: given(v1alpha1.TenantPolicySpec{AllowedVersions: "newest"}), State: all, Want: invalid, Says: []string{"spec.allowedVersions"},
		},
		"so is a store that does not exist": {
			Given: given(v1alpha1.TenantPolicySpec{AllowedDataStores: []string{"typo"}}), State: all, Want: []string{"invalid NoDataStore"}, Says: []string{"typo"},
		},
		"so is a priority class that does not exist": {
			Given: defaults(v1alpha1.PolicyDefaults{PriorityClassName: "typo"}), State: all, Want: invalid, Says: []string{"no PriorityClass typo"},
		},
		"so is a request above its limit": {
			Given: defaults(v1alpha1.PolicyDefaults{
				Resources: v1alpha1.ComponentResources{Scheduler: &corev1.ResourceRequirements{Requests: cpu("2"), Limits: cpu("1")}},
			}),
			State: all, Want: invalid, Says: []string{"spec.defaults.resources.scheduler"},
		},
		"so is a faulty host": {
			Given: given(v1alpha1.TenantPolicySpec{AllowedOIDCHosts: []string{"id.*"}}), State: all, Want: invalid, Says: []string{"spec.allowedOIDCHosts"},
		},
		"and a wildcard that is not final": {
			Given: given(v1alpha1.TenantPolicySpec{AllowedSidecarImages: []string{"*"}, AllowedLabels: []string{"*.example.com/*"}}),
			State: all, Want: invalid, Says: []string{"spec.allowedLabels", "only a final *"},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling(true), ft.Cases[state]{"it has no namespace": {Given: given(v1alpha1.TenantPolicySpec{})}})
}
