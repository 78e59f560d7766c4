package serverpods

import (
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestAccessFlagsNameJustTheMountedFiles(t *testing.T) {
	type spec = v1alpha1.TenantClusterSpec
	const (
		dir    = "/etc/berth-config/"
		own    = "https://kubernetes.default.svc.cluster.local"
		issuer = "--service-account-issuer="
		keys   = "--service-account-jwks-uri="
	)
	ownIssuer := []string{issuer + own, keys + own + "/openid/v1/jwks"}
	for name, c := range map[string]struct {
		edit         func(*spec)
		files, flags []string
	}{
		"nothing": {func(*spec) {}, nil, ownIssuer},
		"tunnel":  {func(s *spec) { s.Addons.Konnectivity.Enabled = nil }, []string{"egress-selector-config-file"}, ownIssuer},
		"OIDC":    {func(s *spec) { s.Authentication.OIDC = tt.FullSpec().Authentication.OIDC }, []string{"authentication-config"}, ownIssuer},
		"audit": {
			func(s *spec) { s.Audit.Policy = tt.AuditPolicy }, []string{"audit-policy-file"}, append([]string{"--audit-log-path=-"}, ownIssuer...),
		},
		"own issuer spelt out": {func(s *spec) { s.Authentication.ServiceAccountIssuer = own }, nil, ownIssuer},
		"another issuer signs, and old tokens stay valid": {
			func(s *spec) { s.Authentication.ServiceAccountIssuer = "https://example.com/$(POD_IP)/" }, nil,
			[]string{issuer + "https://example.com/$$(POD_IP)/", issuer + own, keys + "https://example.com/$$(POD_IP)/openid/v1/jwks"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := tt.NewWorld(t)
			w.Tenant.Spec.Addons.Konnectivity.Enabled = new(false)
			c.edit(&w.Tenant.Spec)
			w.Addressed()
			var want, mounted []string
			for _, file := range c.files {
				want = append(want, "--"+file+"="+dir+file)
			}
			for _, volume := range rendering.deployment(w.Context()).Spec.Template.Spec.Volumes {
				if volume.DownwardAPI != nil {
					for _, item := range volume.DownwardAPI.Items {
						mounted = append(mounted, item.Path)
					}
				}
			}
			testenv.Equal(t, "flags", slices.Concat(want, []string{"--authorization-mode=Node,RBAC"}, c.flags), accessFlags(w.Context(), apiServerConfig(w.Context())))
			testenv.Equal(t, "files", c.files, mounted)
		})
	}
}

func TestOIDCUsersHaveAPrefix(t *testing.T) {
	for name, c := range map[string]struct {
		claim  string
		prefix *string
		want   string
	}{
		"the issuer by default": {"sub", nil, "https://id.example.com#"},
		"none for an address":   {"email", nil, ""},
		"none on request":       {"sub", new(""), ""},
		"the user's own":        {"email", new("id:"), "id:"},
	} {
		config := authenticationConfig([]v1alpha1.OIDC{{IssuerURL: "https://id.example.com", UsernameClaim: c.claim, UsernamePrefix: c.prefix}})
		testenv.Equal[any](t, name, document.Document{"username": document.Document{"claim": c.claim, "prefix": c.want}},
			config["jwt"].([]document.Document)[0]["claimMappings"])
	}
}

func TestNewAuditPolicyReplacesThePods(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	template := func(policy string) string {
		w.Tenant.Spec.Audit.Policy = policy
		return rendering.deployment(w.Context()).Spec.Template.Annotations[key.TemplateAnnotation]
	}
	if template(tt.AuditPolicy) == template(tt.AuditPolicy+"- level: None\n") {
		t.Error("both policies have the same template")
	}
}

func TestPodsRunTheStepAndNotTheTarget(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	w.Tenant.Spec.Version, w.Tenant.Status.StepVersion = "v1.36.0", "v1.35.2"
	template := rendering.deployment(w.Context()).Spec.Template
	versions := []string{template.Annotations[key.VersionAnnotation]}
	for _, container := range template.Spec.Containers {
		_, tag, _ := strings.Cut(container.Image, ":")
		versions = append(versions, tag)
	}
	testenv.Equal(t, "annotation and tags", []string{"v1.35.2", "v1.35.2", "v1.35.2", "v1.35.2"}, versions)
}
