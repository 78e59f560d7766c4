package extend

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func demo(edits ...func(*v1alpha1.TenantCluster)) client.Object {
	t := kubetest.Tenant(edits...)
	t.CreationTimestamp = metav1.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
	return t
}

func ttl(hours time.Duration) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) { t.Spec.TTL = &metav1.Duration{Duration: hours * time.Hour} }
}

func claim(name, rest string) client.Object {
	return kubetest.Object("berth.dev/v1alpha1", "TenantClaim", `namespace: team, creationTimestamp: "2200-01-01T00:00:00Z", name: `+name, rest)
}

func TestExtend(t *testing.T) {
	type objects = []client.Object
	extended := func(what, hour string) kubetest.Result {
		return kubetest.Result{Out: "Extended " + what + " until 2200-01-02T" + hour + ":00:00Z.\n"}
	}
	twins := objects{demo(ttl(1)), claim("demo", "spec: {ttl: 2h}")}
	for name, tc := range map[string]struct {
		args    string
		objects objects
		before  map[string]kubetest.Step
		refuse  map[string]error
		want    kubetest.Result
		// ttls are those of the tenants and then the claims.
		ttls string
	}{
		"a tenant":          {args: "demo", objects: objects{demo(ttl(1))}, want: extended(`tenant "demo"`, "01"), ttls: "25h0m0s"},
		"a template's ttl":  {args: "demo", objects: objects{demo(kubetest.Inherits(`{"ttl":"2h"}`))}, want: extended(`tenant "demo"`, "02"), ttls: "26h0m0s"},
		"a claim's default": {args: "job", objects: objects{claim("job", "status: {defaultTTL: 3h}")}, want: extended(`claim "job"`, "03"), ttls: "27h0m0s"},
		"a claimed tenant": {
			args: "demo", objects: objects{demo(kubetest.Pooled("job")), claim("job", "spec: {ttl: 1h}\nstatus: {defaultTTL: 3h}")},
			want: extended(`claim "job"`, "01"), ttls: "25h0m0s",
		},
		"two extensions add up": {
			args: "demo", objects: objects{demo(ttl(1))}, before: map[string]kubetest.Step{"patch tenantclusters": kubetest.Edit(ttl(5))},
			want: extended(`tenant "demo"`, "05"), ttls: "29h0m0s",
		},
		"no right to claims": {
			args: "demo", objects: objects{demo(ttl(1))}, refuse: map[string]error{"get tenantclaims": kubetest.Forbidden("tenantclaims")},
			want: extended(`tenant "demo"`, "01"), ttls: "25h0m0s",
		},
		"a policy's limit": {
			args: "demo", objects: objects{demo(ttl(1))}, refuse: map[string]error{"patch tenantclusters": kubetest.Denied("TenantPolicy a does not allow it")},
			want: kubetest.Result{Err: "TenantPolicy a does not allow it\nSee the namespace's rules and templates with: berth policy -n team"}, ttls: "1h0m0s",
		},
		"one name for both": {
			args: "demo", objects: twins, ttls: "1h0m0s 2h",
			want: kubetest.Result{Err: `both a tenant and a claim have the name "demo"; write tc/demo or tenantclaim/demo`},
		},
		"the tenant of the two": {args: "tc/demo", objects: twins, want: extended(`tenant "demo"`, "01"), ttls: "25h0m0s 2h"},
		"the claim of the two":  {args: "tenantclaim/demo", objects: twins, want: extended(`claim "demo"`, "02"), ttls: "1h0m0s 26h0m0s"},
		"no ttl": {
			args: "demo", objects: objects{demo()}, want: kubetest.Result{Err: `tenant "demo" has no ttl, so it stays until it is deleted, and needs no extension`},
		},
		"unclaimed": {
			args: "demo", objects: objects{demo(kubetest.Pooled(""))},
			want: kubetest.Result{Err: `tenant "demo" waits in its pool, and has no end until it is claimed`},
		},
		"gone": {args: "demo", want: kubetest.Result{
			Err: `no tenant or claim "demo" is in namespace "team", so its ttl may have ended; see what can be undeleted with: berth get --deleted -n team`,
		}},
		"backwards": {args: "demo --by -1h", want: kubetest.Result{Err: "--by must be at least 1s, not -1h0m0s\nRun 'berth extend --help' for usage"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, tc.objects...)
			server.Before, server.Refuse = tc.before, tc.refuse
			got := server.Run(New, strings.Fields("--by 1d "+tc.args)...)
			var ttls string
			for _, object := range append(server.Objects("tenantclusters"), server.Objects("tenantclaims")...) {
				ttl, _, _ := unstructured.NestedString(object.Object, "spec", "ttl")
				ttls += " " + ttl
			}
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.ttls, strings.TrimSpace(ttls)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
