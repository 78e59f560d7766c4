package access

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/cli/internal/kubetest"
)

const (
	active  = `observedGeneration: 1, kubeconfigSecretName: demo-ann-access, expiresAt: "2200-01-01T00:00:00Z", conditions: [{type: Ready, status: "True"}]`
	ended   = `observedGeneration: 1, conditions: [{type: Ready, status: "False", reason: Expired}]`
	ann     = "clusterName: demo, user: ann, clusterRole: view, groups: [b, a], ttl: 8h"
	config  = "kind: Config\n"
	granted = "Access \"demo-ann\" lets user \"ann\" into tenant \"demo\" until 2200-01-01T00:00:00Z.\nRevoke it with: berth access revoke demo-ann -n team\n"
)

func stored(name, spec, status string) client.Object {
	return kubetest.Object("berth.dev/v1alpha1", "TenantAccess", "namespace: team, generation: 1, name: "+name, "spec: {"+spec+"}\nstatus: {"+status+"}")
}

func status(text string) kubetest.Step { return kubetest.Status("tenantaccesses", text) }

func TestGrant(t *testing.T) {
	replace := func(s *kubetest.Server) {
		if s.Living("tenantaccesses") == nil {
			kubetest.RemoveAll("tenantaccesses")(s)
		}
		s.Before = map[string]kubetest.Step{"watch tenantaccesses": status(active)}
	}
	for name, tc := range map[string]struct {
		args    string
		earlier client.Object
		step    kubetest.Step
		want    kubetest.Result
		stays   bool
	}{
		"a new one":      {step: status(active), stays: true, want: kubetest.Result{Out: config, Progress: granted}},
		"the same again": {earlier: stored("demo-ann", ann, active), stays: true, want: kubetest.Result{Out: config, Progress: granted}},
		"an expired one is replaced": {
			earlier: stored("demo-ann", "clusterName: demo, user: ann", ended), step: replace, stays: true,
			want: kubetest.Result{Out: config, Progress: "An earlier access \"demo-ann\" has ended. Waiting until it is gone.\n" + granted},
		},
		"a different one is not": {args: "--role edit --ttl 1h", earlier: stored("demo-ann", ann, active), stays: true, want: kubetest.Result{
			Err: `access "demo-ann" already exists, with role "view" and a ttl of 8h0m0s; give this one another --name, ` +
				"or first end that one with: berth access revoke demo-ann -n team",
		}},
		"a stall": {
			step: status(`observedGeneration: 1, conditions: [{type: Stalled, status: "True", reason: PolicyViolated, message: Not that role.}]`),
			want: kubetest.Result{Err: "access \"demo-ann\" has stalled (PolicyViolated): Not that role.\nThe access is deleted"},
		},
		"too short a ttl": {
			step: status(ended), want: kubetest.Result{Err: "access \"demo-ann\" expired before it was ready; give a longer --ttl\nThe access is deleted"},
		},
		"export": {args: "--export --name mine --ttl 2d", want: kubetest.Result{Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantAccess\nmetadata:\n  name: mine\n" +
			"spec:\n  clusterName: demo\n  clusterRole: view\n  groups:\n  - a\n  - b\n  ttl: 48h0m0s\n  user: ann\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(), kubetest.KubeconfigSecret("demo-ann-access", config))
			if server.Before = map[string]kubetest.Step{"watch tenantaccesses": tc.step}; tc.earlier != nil {
				server.Put(tc.earlier)
			}
			got := server.Run(New, strings.Fields("grant demo --user ann --group a --group b --role View --timeout 30s "+tc.args)...)
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.stays, len(server.Living("tenantaccesses")) == 1); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyAPoolsTenantOwnsItsAccesses(t *testing.T) {
	for tenant, want := range map[client.Object][]metav1.OwnerReference{
		kubetest.Tenant():                       nil,
		kubetest.Tenant(kubetest.Pooled("job")): {{APIVersion: "berth.dev/v1alpha1", Kind: "TenantCluster", Name: "demo", UID: "uid-demo"}},
	} {
		server := kubetest.NewServer(t, tenant)
		server.Run(New, "grant", "demo", "--user=ann", "--wait=false")
		if diff := cmp.Diff(want, server.Objects("tenantaccesses")[0].GetOwnerReferences()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestBadInput(t *testing.T) {
	for args, want := range map[string]string{
		"grant demo":                           "grant needs --user",
		"grant demo --user=":                   "--user cannot be empty",
		"grant demo --user=Berth:x":            "is reserved",
		"grant demo --user=a --group=system:b": "is reserved",
		"grant demo --user=a --ttl=31d":        "--ttl must be at most 720h",
		"grant demo --user=a --role=a,b":       "cannot name a ClusterRole",
		"grant other --user=a":                 `tenant "other" not found`,
		"revoke demo --user=":                  "--user cannot be empty",
		"revoke demo --user=Ann":               `user "Ann" has no access to tenant "demo"`,
		"revoke demo":                          `"demo" is a tenant, not an access`,
		"revoke other":                         `access "other" not found`,
	} {
		server := kubetest.NewServer(t, kubetest.Tenant(), stored("demo-ann", ann, active))
		if got := server.Run(New, strings.Fields(args)...); !strings.Contains(got.Err, want) || !cmp.Equal(server.Living("tenantaccesses"), []string{"demo-ann"}) {
			t.Errorf("%s: got %+v, want an error with %q", args, got, want)
		}
	}
}

func TestDefaultNamesAreValidAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, tenant := range []string{"demo", strings.Repeat("a", 192) + "." + strings.Repeat("b", 60)} {
		for _, user := range []string{"ann", "Ann", "ann@example.com", "ann.example.com", "安", "妮", "-"} {
			name := defaultName(tenant, user)
			if seen[name] || len(name) > longestName || len(validation.IsDNS1123Subdomain(name)) > 0 {
				t.Errorf("user %q gets %q", user, name)
			}
			seen[name] = true
		}
	}
}

func several(t *testing.T) *kubetest.Server {
	return kubetest.NewServer(t, stored("demo-ann", ann, active), stored("more", "clusterName: demo, user: ann", ended),
		stored("demo-bob", "clusterName: demo, user: bob", ""), stored("shop-ann", "clusterName: shop, user: ann", active))
}

func TestList(t *testing.T) {
	for args, want := range map[string]kubetest.Result{
		"demo": {Out: `NAME       TENANT   USER   GROUPS   ROLE     STATE     EXPIRES                AGE
demo-ann   demo     ann    b,a      view     Active    2200-01-01T00:00:00Z   <unknown>
demo-bob   demo     bob    <none>   <none>   Pending   <none>                 <unknown>
more       demo     ann    <none>   <none>   Expired   <none>                 <unknown>
`},
		"shop -A -o name": {Out: "tenantaccess.berth.dev/shop-ann\n"},
		"other":           {Progress: "No accesses of tenant \"other\" found in namespace \"team\".\n"},
	} {
		if diff := cmp.Diff(want, several(t).Run(New, strings.Fields("list "+args)...)); diff != "" {
			t.Errorf("%s: %s", args, diff)
		}
	}
}

func TestRevoke(t *testing.T) {
	const revoking = "Revoking access \"demo-ann\" of user \"ann\" to tenant \"demo\".\n"
	waiting := status(`conditions: [{type: Ready, status: "False", message: A pod still accepts it.}]`)
	for args, tc := range map[string]struct {
		script []kubetest.Step
		want   kubetest.Result
		living []string
	}{
		"demo-ann": {
			script: []kubetest.Step{waiting, kubetest.RemoveAll("tenantaccesses")},
			want:   kubetest.Result{Progress: revoking + "  A pod still accepts it.\nAccess \"demo-ann\" is revoked.\n"},
		},
		"demo-ann --timeout 1s": {script: []kubetest.Step{waiting}, living: []string{"demo-bob", "more", "shop-ann"}, want: kubetest.Result{
			Progress: revoking + "  A pod still accepts it.\n",
			Err: "timed out after 1s waiting for tenantaccess \"demo-ann\": A pod still accepts it.\n" +
				"See more with: kubectl describe tenantaccess demo-ann -n team\nUntil it is gone, its credential may still work",
		}},
		"demo --user ann --wait=false": {
			living: []string{"demo-bob", "shop-ann"}, want: kubetest.Result{Progress: revoking + strings.Replace(revoking, "demo-ann", "more", 1)},
		},
	} {
		t.Run(args, func(t *testing.T) {
			server := several(t)
			server.Script = tc.script
			got := server.Run(New, strings.Fields("revoke "+args)...)
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.living, server.Living("tenantaccesses")); diff != "" {
				t.Error(diff)
			}
		})
	}
}
