package describe

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

// between returns the text from one mark to the next, with single spaces.
func between(text, from, to string) (lines []string) {
	_, text, _ = strings.Cut(text, from)
	text, _, _ = strings.Cut(text, to)
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func TestTheTemplatesRevision(t *testing.T) {
	present := kubetest.Object("berth.dev/v1alpha1", "TenantTemplate", "name: standard", "spec: {}")
	newest := tenantstate.Revision(&v1alpha1.TenantTemplate{})
	for name, tc := range map[string]struct {
		edit    func(*v1alpha1.TenantCluster)
		objects []client.Object
		refusal error
		want    string
	}{
		"newest": {
			edit:    func(t *v1alpha1.TenantCluster) { t.Status.Template.Revision = newest },
			objects: []client.Object{present}, want: "standard, revision " + newest + " (the newest)",
		},
		"outdated": {
			objects: []client.Object{present},
			want:    "standard, revision r1; the template has a newer one, " + newest + ", which reaches tenants through: berth rollout start --template standard",
		},
		"gone":       {want: "standard, revision r1; the template is gone, and the tenant keeps its copy"},
		"unreadable": {refusal: kubetest.Forbidden("tenanttemplates"), want: "standard, revision r1"},
		"mistyped":   {edit: func(t *v1alpha1.TenantCluster) { t.Spec.TemplateName = "typo" }, want: "typo, which does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			tenant := kubetest.Tenant(kubetest.Inherits("{}"))
			if tc.edit != nil {
				tc.edit(tenant)
			}
			server := kubetest.NewServer(t, append(tc.objects, tenant)...)
			server.Refuse["get tenanttemplates"] = tc.refusal
			if diff := cmp.Diff([]string{tc.want}, between(server.Run(New, "demo").Out, "Template:", "\n")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatCameFromWhere(t *testing.T) {
	policy := `{"policy":"rules:\n` + strings.Repeat("x", 500) + `"}`
	tenant := kubetest.Tenant(kubetest.Pooled("job"), kubetest.FromTemplate(
		`{"nodePools":[{"name":"a"},{"name":"b"}],"tenant":{"version":"v1.33.0","ttl":"1h","endpoint":{},"audit":`+policy+`,
			"controlPlane":{"replicas":3,"priorityClassName":"high"},"network":{"podCIDRs":["10.1.0.0/16"]}}}`,
		`{"audit":`+policy+`,"controlPlane":{"priorityClassName":"high"}}`))
	tenant.Spec.ControlPlane.Replicas, tenant.Spec.Network.DNSDomain = new(int32(1)), "a.local"
	claim := kubetest.Object("berth.dev/v1alpha1", "TenantClaim", "namespace: team, name: job", `status: {expiresAt: "2201-01-01T00:00:00Z"}`)
	out := kubetest.NewServer(t, tenant, claim).Run(New, "demo").Out
	want := []string{
		"FIELD FROM VALUE",
		"audit.policy template rules: " + strings.Repeat("x", 30) + " … " + strings.Repeat("x", 18),
		"controlPlane.priorityClassName template high",
		"controlPlane.replicas tenant 1 (overrides 3)",
		"network.podCIDRs tenant <none> (overrides 10.1.0.0/16)",
		"ttl pool <none> (overrides 1h)",
		"version tenant v1.34.3 (overrides v1.33.0)",
		"nodePools template a, b",
	}
	diff := cmp.Diff(want, between(out, "Template's fields:\n", "\n\n"))
	if diff += cmp.Diff([]string{"ci", "Claim: job", "Expires: with its claim, 2201-01-01T00:00:00Z"}, between(out, "\nPool:", "(in ")); diff != "" {
		t.Error(diff)
	}
}
