package expiry

import (
	"cmp"
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/kube/policies"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Claim("job")), pt.Now))
	cc.Template, cc.Tenant = pt.Stored(w, pt.Template()), w.Stock().Claimed["job"]
	cc.Policies, err = policies.Of(w.T.Context(), w.Objects, "team")
	w.Must(err)
	return cc, r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	hours := func(n time.Duration) *metav1.Duration { return &metav1.Duration{Duration: n * time.Hour} }
	policy, template := &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: v1alpha1.TenantPolicySpec{MaxTTL: hours(2)}}, pt.Template()
	template.Spec.Tenant.TTL = hours(3)
	own, bound, ended := pt.Claim("job"), pt.Claim("job"), pt.Claim("job")
	own.Spec.TTL, bound.Status, ended.Spec.TTL = hours(1), v1alpha1.TenantClaimStatus{TenantName: "claimed", DefaultTTL: hours(5)}, hours(0)
	ended.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionExpiring, Reason: v1alpha1.ReasonExpired}}
	left := func(_ pt.World, cc *controllercontext.Context) float64 {
		return cmp.Or(cc.Object.Status.ExpiresAt, new(metav1.NewTime(pt.Now.Add(-time.Hour)))).Sub(pt.Now).Hours()
	}
	pt.Run(t, begin, left, pt.Cases[float64]{
		"no end":                         {State: -1},
		"the template's":                 {Given: pt.With("", template), State: 3},
		"the policy's, if it is shorter": {Given: pt.With("", template, policy), State: 2},
		"its own":                        {Given: pt.With("", template, policy, own), State: 1},
		"a later policy shortens none":   {Given: pt.With("claimed", policy, bound), State: 5},
		"the end":                        {Given: pt.With("claimed", ended), Want: pt.Wrote("delete TenantClaim job")},
		"its tenant is protected":        {Given: pt.With("claimed-protected", ended)},
	})
}
