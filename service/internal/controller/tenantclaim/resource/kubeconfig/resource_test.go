package kubeconfig

import (
	"context"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/kube/teamrole"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Claim("job")), pt.Now))
	cc.Tenant = w.Stock().Claimed["job"]
	return cc, r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	team := &rbacv1.RoleBinding{
		ObjectMeta: pt.Named("team"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: v1alpha1.TeamRole}, Subjects: []rbacv1.Subject{{Name: "ann"}},
	}
	role := &rbacv1.Role{ObjectMeta: pt.Named(teamrole.Rights), Rules: []rbacv1.PolicyRule{{ResourceNames: []string{"claimed-kubeconfig"}}}}
	asleep := pt.Tenant("claimed")
	asleep.Status.Phase, asleep.Status.Conditions = v1alpha1.TenantSleeping, nil
	pt.Run(t, begin, func(_ pt.World, cc *controllercontext.Context) string { return cc.Object.Status.KubeconfigSecretName }, pt.Cases[string]{
		"no team":                  {Given: pt.With("claimed"), State: "claimed-kubeconfig"},
		"a team that may not read": {Given: pt.With("claimed", team), Want: pt.Fails("waiting Provisioning"), State: "claimed-kubeconfig"},
		"one that may":             {Given: pt.With("claimed", team, role), State: "claimed-kubeconfig"},
		"a sleeper":                {Given: pt.With("", asleep), State: "claimed-kubeconfig"},
		"a tenant that is down":    {Given: pt.With("claimed-stuck"), Want: pt.Fails("waiting TenantUnavailable"), State: "claimed-stuck-kubeconfig"},
	})
}
