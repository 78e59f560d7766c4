package admission

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, policy()), pt.Now))
	return cc, r.EnsureCreated
}

func policy() *v1alpha1.TenantPolicy {
	return &v1alpha1.TenantPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: "p", Generation: 1}, Spec: v1alpha1.TenantPolicySpec{AllowedVersions: "1.33.x", AllowedTemplates: []string{"ci", "good"}},
	}
}

func TestEnsureCreated(t *testing.T) {
	template := func(name, version string) *v1alpha1.TenantTemplate {
		return &v1alpha1.TenantTemplate{ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: v1alpha1.TenantTemplateSpec{Tenant: v1alpha1.TenantClusterSpec{Version: version}}}
	}
	type status = v1alpha1.TenantPolicyStatus
	versions := []v1alpha1.VersionRange{{From: 33000, Before: 34000}}
	pt.Run(t, begin, func(_ pt.World, cc *controllercontext.Context) status { return cc.Object.Status }, pt.Cases[status]{
		"templates that break nothing are not listed": {Given: pt.With("", template("good", "v1.33.1"), template("ci", "")), State: status{Versions: versions}},
		"nor are those of other teams":                {Given: pt.With("", template("other", "v1.34.3")), State: status{Versions: versions}},
		"one that breaks a rule is": {Given: pt.With("", pt.Template()), State: status{Versions: versions, Templates: []v1alpha1.TemplateVerdict{{
			Name: "ci", Breaks: map[string]string{
				"allowedVersions": "TenantPolicy p does not allow version v1.34.3, as TenantTemplate ci would have it (allowedVersions: 1.33.x)",
			},
		}}}},
	})
}
