package validation

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/yamllimit"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// maxPolicyBytes repeats the CRD's limit, for a policy that comes from a ConfigMap.
const maxPolicyBytes = 64 << 10

func acceptAccess(spec *v1alpha1.TenantClusterSpec, found *problems) {
	authentication := &spec.Authentication
	issuers := sets.New[string]()
	if authentication.ServiceAccountIssuer = strings.TrimSpace(authentication.ServiceAccountIssuer); authentication.ServiceAccountIssuer != "" {
		acceptURL(specPath.Child("authentication", "serviceAccountIssuer"), authentication.ServiceAccountIssuer, issuers, found)
	}
	// The API server always accepts the tenant's own issuer too.
	issuers.Insert("https://kubernetes.default.svc." + spec.Network.DNSDomain)
	for i := range authentication.OIDC {
		acceptOIDC(specPath.Child("authentication", "oidc").Index(i), &authentication.OIDC[i], issuers, found)
	}
	webhook := spec.Authorization.Webhook
	if at := specPath.Child("authorization", "webhook"); webhook != nil {
		webhook.URL = strings.TrimSpace(webhook.URL)
		acceptURL(at.Child("url"), webhook.URL, sets.New[string](), found)
		acceptAuthority(at, &webhook.CertificateAuthority, found)
	}
	if spec.Audit.Policy = plainText(spec.Audit.Policy); spec.Audit.Policy != "" {
		if err := checkPolicy(spec.Audit.Policy); err != nil {
			found.add(specPath.Child("audit"), "the policy cannot be used: %v", err)
		}
	}

	for i, arg := range spec.ControlPlane.APIServer.ExtraArgs {
		at := specPath.Child("controlPlane", "apiServer", "extraArgs").Index(i)
		switch {
		case len(authentication.OIDC) > 0 && (strings.HasPrefix(arg.Name, "oidc-") || arg.Name == "authentication-config"):
			found.add(at, "--%s cannot be used beside spec.authentication.oidc; remove one of them", arg.Name)
		case spec.Audit.Policy != "" && arg.Name == "audit-policy-file":
			found.add(at, "--%s cannot be used beside spec.audit; remove one of them", arg.Name)
		case webhook != nil && strings.HasPrefix(arg.Name, "authorization-webhook-"):
			found.add(at, "--%s cannot be used beside spec.authorization.webhook; remove one of them", arg.Name)
		}
	}
}

func acceptURL(at *field.Path, text string, seen sets.Set[string], found *problems) {
	if parsed, err := url.Parse(text); err != nil || parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(text, "?#") {
		found.add(at, "must be an https URL with no user, query or fragment, such as https://example.com/path")
	} else if seen.Has(text) {
		found.add(at, "%s is named twice; give each issuer once", text)
	}
	seen.Insert(text)
}

func acceptOIDC(at *field.Path, provider *v1alpha1.OIDC, issuers sets.Set[string], found *problems) {
	provider.IssuerURL = strings.TrimSpace(provider.IssuerURL)
	acceptURL(at.Child("issuerURL"), provider.IssuerURL, issuers, found)

	for i, audience := range provider.Audiences {
		provider.Audiences[i] = strings.TrimSpace(audience)
	}
	if provider.Audiences = sets.List(sets.New(provider.Audiences...).Delete("")); len(provider.Audiences) == 0 {
		found.add(at.Child("audiences"), "is empty; give the client ID")
	}
	provider.UsernameClaim, provider.GroupsClaim = cmp.Or(strings.TrimSpace(provider.UsernameClaim), "sub"), strings.TrimSpace(provider.GroupsClaim)
	acceptAuthority(at, &provider.CertificateAuthority, found)
}

func acceptAuthority(parent *field.Path, text *string, found *problems) {
	if *text = plainText(*text); *text != "" {
		if _, err := cert.ParseCertsPEM([]byte(*text)); err != nil || strings.Contains(*text, "PRIVATE KEY") {
			found.add(parent.Child("certificateAuthority"), "must hold certificates in PEM, and no key; paste the CA's text, not base64 of it")
		}
	}
}

// checkPolicy finds the mistakes that would keep the API server from starting, and leaves the finer points to it.
func checkPolicy(text string) error {
	var policy struct {
		metav1.TypeMeta
		Rules []struct{ Level string }
	}
	if len(text) > maxPolicyBytes {
		return fmt.Errorf("it is over %d KiB; shorten it", maxPolicyBytes>>10)
	}
	if _, err := yamllimit.Settings.Check([]byte(text)); err != nil {
		return err
	}
	if err := yaml.Unmarshal([]byte(text), &policy); err != nil {
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("it has a misplaced %s; a Policy is a mapping whose rules are a list of mappings, each with a level", mistyped.Value)
		}
		return err
	}
	if policy.APIVersion != "audit.k8s.io/v1" || policy.Kind != "Policy" || len(policy.Rules) == 0 {
		return errors.New("it needs apiVersion audit.k8s.io/v1, kind Policy, and at least one rule")
	}
	for i, rule := range policy.Rules {
		if levels := []string{"None", "Metadata", "Request", "RequestResponse"}; !slices.Contains(levels, rule.Level) {
			return fmt.Errorf("rules[%d].level must be one of %s", i, strings.Join(levels, ", "))
		}
	}
	return nil
}
