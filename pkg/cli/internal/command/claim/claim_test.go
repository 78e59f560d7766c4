package claim

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/cli/internal/kubetest"
)

const (
	bound = `observedGeneration: 1, tenantName: ci-x, kubeconfigSecretName: job-kubeconfig, expiresAt: "2030-01-01T00:00:00Z",
  conditions: [{type: Ready, status: "True"}]`
	empty   = `observedGeneration: 1, conditions: [{type: Ready, status: "False", reason: PoolEmpty, message: "No tenant is ready.\e"}]`
	stalled = `observedGeneration: 1, conditions: [{type: Stalled, status: "True", reason: PoolNotFound, message: There is no pool.}]`
	config  = "kind: Config\n"
	got     = "Claim \"job\" has tenant \"ci-x\" until 2030-01-01T00:00:00Z.\nRelease it with: berth release job -n team\n"
)

func stored(metadata, pool, status string) client.Object {
	return kubetest.Object("berth.dev/v1alpha1", "TenantClaim", "namespace: team, name: job, generation: 1, "+metadata,
		"spec: {poolName: "+pool+"}\nstatus: {"+status+"}")
}

func status(text string) kubetest.Step { return kubetest.Status("tenantclaims", text) }

func TestClaim(t *testing.T) {
	const exists = "Claim \"job\" already exists, and keeps its tenant, labels and ttl. If another job made it, choose another --name.\n"
	const deleted = "\nThe claim is deleted"
	for name, tc := range map[string]struct {
		args    string
		earlier client.Object
		script  []kubetest.Step
		refuse  map[string]error
		want    kubetest.Result
		stays   bool
	}{
		"it says why it waits": {
			script: []kubetest.Step{status(empty), status(bound)}, stays: true, want: kubetest.Result{Out: config, Progress: "  No tenant is ready.\n" + got},
		},
		"a lost connection": {script: []kubetest.Step{kubetest.Drop(status(bound))}, stays: true, want: kubetest.Result{Out: config, Progress: got}},
		"a stall": {
			script: []kubetest.Step{status(stalled)}, want: kubetest.Result{Err: `claim "job" has stalled (PoolNotFound): There is no pool.` + deleted},
		},
		"a timeout": {
			args: "--timeout 1s", script: []kubetest.Step{status(empty)},
			want: kubetest.Result{Progress: "  No tenant is ready.\n", Err: `timed out after 1s waiting for claim "job": No tenant is ready.` + deleted},
		},
		"a policy": {
			refuse: map[string]error{"create tenantclaims": kubetest.Denied("TenantPolicy a does not allow that")},
			want:   kubetest.Result{Err: "TenantPolicy a does not allow that\nSee the namespace's rules and templates with: berth policy -n team"},
		},
		"a claim that cannot be taken back": {
			script: []kubetest.Step{status(stalled)}, refuse: map[string]error{"delete tenantclaims": kubetest.Denied("no")}, stays: true,
			want: kubetest.Result{Err: "claim \"job\" has stalled (PoolNotFound): There is no pool.\nThe claim could not be deleted: no\n" +
				"Delete it with: kubectl delete tenantclaim job -n team"},
		},
		"a repeated step": {earlier: stored("", "ci", bound), stays: true, want: kubetest.Result{Out: config, Progress: exists + got}},
		"a claim that it did not make stays": {
			earlier: stored("", "ci", stalled), stays: true,
			want: kubetest.Result{Progress: exists, Err: "claim \"job\" has stalled (PoolNotFound): There is no pool.\nThe claim was there before, and stays"},
		},
		"the name is that of another pool's claim": {
			earlier: stored("", "dev", bound), stays: true,
			want: kubetest.Result{Err: `claim "job" already exists, for pool "dev"; choose another --name, or erase its tenant with: berth release job -n team`},
		},
		"the name is that of a released claim": {
			earlier: stored(`deletionTimestamp: "2020-01-01T00:00:00Z"`, "ci", bound), stays: true,
			script: []kubetest.Step{func(s *kubetest.Server) {
				kubetest.RemoveAll("tenantclaims")(s)
				s.Before = map[string]kubetest.Step{"watch tenantclaims": status(bound)}
			}},
			want: kubetest.Result{Out: config, Progress: "An earlier claim \"job\" has ended. Waiting until it is gone.\n" + got},
		},
		"no wait": {args: "--wait=false", stays: true, want: kubetest.Result{
			Progress: "Claim \"job\" is made. Get its kubeconfig with: berth claim ci --name job -n team\nRelease it with: berth release job -n team\n",
		}},
		"export": {args: "--export --ttl 3d --labels a=b", want: kubetest.Result{
			Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantClaim\nmetadata:\n  labels:\n    a: b\n  name: job\nspec:\n  poolName: ci\n  ttl: 72h0m0s\n",
		}},
		"a ttl of zero": {args: "--ttl 0", want: kubetest.Result{Err: "--ttl must be at least 1s, not 0s\nRun 'berth claim --help' for usage"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.KubeconfigSecret("job-kubeconfig", config))
			if server.Script, server.Refuse = tc.script, tc.refuse; tc.earlier != nil {
				server.Put(tc.earlier)
			}
			result := server.Run(New, strings.Fields("CI --name Job "+tc.args)...)
			if diff := cmp.Diff(tc.want, result) + cmp.Diff(tc.stays, len(server.Living("tenantclaims")) == 1); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAClaimTakesThreeRequests(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.KubeconfigSecret("job-kubeconfig", config))
	server.Script = []kubetest.Step{status(bound)}
	result := server.Run(New, "ci")
	if diff := cmp.Diff([]string{"create tenantclaims", "watch tenantclaims", "get secrets"}, server.Requests) + cmp.Diff(config, result.Out); diff != "" {
		t.Error(diff)
	}
	if name := server.Living("tenantclaims")[0]; !strings.HasPrefix(name, "ci-") || !strings.Contains(result.Progress, "berth release "+name) {
		t.Errorf("claim %s: %+v", name, result)
	}
}

func TestTheSecretMayComeLate(t *testing.T) {
	server := kubetest.NewServer(t)
	server.Script = []kubetest.Step{status(bound)}
	server.Before = map[string]kubetest.Step{"get secrets": func(s *kubetest.Server) {
		s.Before["get secrets"] = func(s *kubetest.Server) { s.Put(kubetest.KubeconfigSecret("job-kubeconfig", config)) }
	}}
	if diff := cmp.Diff(kubetest.Result{Out: config, Progress: got}, server.Run(New, "ci", "--name=job")); diff != "" {
		t.Error(diff)
	}
}

func TestAnInterruptLeavesNoClaim(t *testing.T) {
	for _, request := range []string{"create tenantclaims", "watch tenantclaims", "get secrets"} {
		t.Run(request, func(t *testing.T) {
			ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
			defer interrupt()
			server := kubetest.NewServer(t)
			server.Script, server.Before = []kubetest.Step{status(bound)}, map[string]kubetest.Step{request: func(*kubetest.Server) { interrupt() }}
			server.Kubeconfig()
			result := server.Execute(ctx, New, "ci")
			if !strings.HasPrefix(result.Err, "interrupted") || len(server.Objects("tenantclaims")) != 1 || server.Living("tenantclaims") != nil {
				t.Errorf("got %+v, and claims %v", result, server.Living("tenantclaims"))
			}
		})
	}
}

func TestRelease(t *testing.T) {
	const released = "Released claim \"job\". Its tenant \"ci-x\" is being erased.\n"
	for args, want := range map[string]kubetest.Result{
		"tenantclaim.berth.dev/job": {Progress: released},
		"job --wait":                {Progress: released + "  No tenant is ready.\n"},
		"demo":                      {Err: `"demo" is a tenant, not a claim; release it with: berth release job -n team`},
		"other": {
			Err: `claim "other" not found in namespace "team", so its ttl may have ended; list the claims with: kubectl get tenantclaims -n team`,
		},
	} {
		t.Run(args, func(t *testing.T) {
			server := kubetest.NewServer(t, stored("", "ci", bound), kubetest.Tenant(kubetest.Pooled("job")))
			server.Script = []kubetest.Step{status(empty), kubetest.RemoveAll("tenantclaims")}
			result := server.Run(NewRelease, strings.Fields(args)...)
			if diff := cmp.Diff(want, result) + cmp.Diff(want.Err != "", len(server.Living("tenantclaims")) == 1); diff != "" {
				t.Error(diff)
			}
		})
	}
}
