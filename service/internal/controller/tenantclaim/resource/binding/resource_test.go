package binding

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/poolplan"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects, CostLabels: []string{"team"}})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Claim("job")), pt.Now))
	// The cache does not yet show that any tenant is claimed.
	tenants, err := poolplan.Tenants(w.T.Context(), w.Direct, "team", "ci")
	w.Must(err)
	for i := range tenants {
		delete(tenants[i].Labels, v1alpha1.TenantClaimLabel)
	}
	if pool := pt.Pool(1, 0); w.Find(pool) {
		cc.Pool = pool
	}
	cc.Stock = cc.Sort(tenants)
	cc.Policies, err = policies.Of(w.T.Context(), w.Objects, "team")
	w.Must(err)
	if cc.Object.DeletionTimestamp != nil {
		return cc, r.EnsureDeleted
	}
	return cc, r.EnsureCreated
}

func observe(w pt.World, cc *controllercontext.Context) string {
	text := cc.Object.Status.TenantName
	if tenant := w.Stock().Claimed["job"]; tenant != nil && len(tenant.OwnerReferences) > 0 {
		text += " of " + tenant.OwnerReferences[0].Name + " for " + tenant.Labels["team"]
	}
	return text
}

func job(edit func(*v1alpha1.TenantClaim)) *v1alpha1.TenantClaim {
	claim := pt.Claim("job")
	edit(claim)
	return claim
}

func TestEnsureCreated(t *testing.T) {
	pool, others := pt.Pool(1, 0), pt.Tenant("claimed")
	others.Labels[v1alpha1.TenantClaimLabel] = "other"
	served := job(func(c *v1alpha1.TenantClaim) { c.Status.TenantName = "claimed" })
	pt.Run(t, begin, observe, pt.Cases[string]{
		"it takes a ready tenant": {
			Given: pt.With("a-starting b", pool, job(func(c *v1alpha1.TenantClaim) { c.Labels = map[string]string{"team": "shop"} })),
			Want:  pt.Wrote("patch TenantCluster b"), State: "b of job for shop",
		},
		"one that an earlier pass took is found": {Given: pt.With("a claimed", pool), State: "claimed"},
		"another claim's is not taken":           {Given: pt.With("", pool, others), Want: pt.Fails("waiting PoolEmpty")},
		"an older claim goes first":              {Given: pt.With("a", pool, pt.Claim("earlier")), Want: pt.Fails("waiting PoolEmpty")},
		"no pool":                                {Want: pt.Fails("invalid PoolNotFound")},
		"a pool of none":                         {Given: pt.With("", pt.Pool(0, 0)), Want: pt.Fails("waiting PoolEmpty"), Says: []string{"its size is 0"}},
		"a full pool":                            {Given: pt.With("leaving", pt.Pool(1, 1)), Want: pt.Fails("waiting PoolFull"), Says: []string{"maxSize of 1"}},
		"a ttl above the policy's": {
			Given: pt.With("a", pool, job(func(c *v1alpha1.TenantClaim) { c.Spec.TTL = &metav1.Duration{Duration: time.Hour} }),
				&v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: v1alpha1.TenantPolicySpec{MaxTTL: &metav1.Duration{Duration: time.Minute}}}),
			Want: pt.Fails("invalid PolicyViolated"),
		},
		"it keeps its tenant": {Given: pt.With("claimed", served), State: "claimed"},
		"and gets no second":  {Given: pt.With("a", pool, served), Want: pt.Fails("invalid TenantNotFound"), State: "claimed"},
	})
}

func TestEnsureDeleted(t *testing.T) {
	deleted := job(func(c *v1alpha1.TenantClaim) {
		c.DeletionTimestamp, c.Finalizers = &c.CreationTimestamp, []string{"a/b"}
	})
	pt.Run(t, begin, observe, pt.Cases[string]{
		"it has no tenant": {Given: pt.With("a", deleted)},
		"its tenant goes, though the status never named it": {
			Given: pt.With("a claimed", deleted), Want: pt.Result{Writes: []string{"delete TenantCluster claimed"}, Errors: []string{"waiting Terminating"}},
		},
		"it waits for that":  {Given: pt.With("claimed-leaving", deleted), Want: pt.Fails("waiting Terminating")},
		"a protected tenant": {Given: pt.With("claimed-protected", deleted), Want: pt.Fails("invalid DeletionProtected")},
	})
}
