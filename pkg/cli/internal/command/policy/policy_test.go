package policy

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	authorizationv1 "k8s.io/api/authorization/v1"

	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestPolicy(t *testing.T) {
	const shown = `TenantPolicy standard, for namespaces with tier=dev:
  allowedTemplates   ci, long
  maxTTL             168h
  require.audit      true

Templates:
  NAME   VERSION   TTL      NODE POOLS   NOTE
  ci     v1.34.3   1h30m    workers      <none>
  long   <none>    <none>   <none>       A tenant needs a ttl of its own. By itself it breaks require.audit.
`
	rule := func(resource string, names ...string) authorizationv1.ResourceRule {
		return authorizationv1.ResourceRule{APIGroups: []string{"berth.dev"}, Verbs: []string{"get"}, Resources: []string{resource}, ResourceNames: names}
	}
	team := []authorizationv1.ResourceRule{
		rule(teamRight), rule("tenantpolicies", "standard", "deleted", "elsewhere"), rule("tenantpolicies", "standard"), rule("tenanttemplates", "long", "ci"),
	}
	const lacks = "get namespaces,list tenantpolicies,list tenanttemplates"
	for name, tc := range map[string]struct {
		args, refused string
		rules         []authorizationv1.ResourceRule
		want          kubetest.Result
	}{
		"an admin":                         {want: kubetest.Result{Out: shown}},
		"a team member":                    {refused: lacks, rules: team, want: kubetest.Result{Out: shown}},
		"one who may read their namespace": {refused: "list tenantpolicies", rules: team, want: kubetest.Result{Out: shown}},
		"a team without a policy": {
			refused: lacks, rules: team[:1], want: kubetest.Result{Out: "No TenantPolicy binds namespace \"team\".\n\nTemplates: <none>\n"},
		},
		"a stranger": {refused: lacks, want: kubetest.Result{Err: `you do not have the role berth-team in namespace "team" (name another with -n), ` +
			`and namespaces is forbidden: ` +
			`User "ann" cannot do that; ask the cluster's administrator for a role that allows it`}},
		"a missing namespace": {
			args: "-n typo", want: kubetest.Result{Err: `namespace "typo" does not exist; choose another with -n, or run: kubectl create namespace typo`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			const group = "berth.dev/v1alpha1"
			server := kubetest.NewServer(t, kubetest.Object("v1", "Namespace", "name: team, labels: {tier: dev}", ""),
				kubetest.Object(group, "TenantPolicy", "name: standard",
					"spec: {namespaceSelector: {matchLabels: {tier: dev}}, maxTTL: 168h, allowedTemplates: [ci, long], require: {audit: true}}"),
				kubetest.Object(group, "TenantPolicy", "name: elsewhere", "spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}}"),
				kubetest.Object(group, "TenantTemplate", "name: ci", "spec: {tenant: {version: v1.34.3, ttl: 90m, audit: {policy: x}}, nodePools: [{name: workers}]}"),
				kubetest.Object(group, "TenantTemplate", "name: long", "spec: {}"), kubetest.Object(group, "TenantTemplate", "name: barred", "spec: {}"))
			server.Rules = tc.rules
			for request := range strings.SplitSeq(tc.refused, ",") {
				_, resource, _ := strings.Cut(request, " ")
				server.Refuse[request] = kubetest.Forbidden(resource)
			}
			if diff := cmp.Diff(tc.want, server.Run(New, strings.Fields(tc.args)...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
