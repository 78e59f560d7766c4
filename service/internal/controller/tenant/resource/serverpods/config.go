package serverpods

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/podspec"
)

// apiServerConfig returns the API server's configuration files, by the flag that names each.
func apiServerConfig(cc *controllercontext.Context) map[string]string {
	files := map[string]string{}
	if cc.Spec.Addons.Konnectivity.On() {
		files["egress-selector-config-file"] = document.YAML(egressConfig(cc.Object))
	}
	if providers := cc.Spec.Authentication.OIDC; len(providers) > 0 {
		files["authentication-config"] = document.YAML(authenticationConfig(providers))
	}
	if webhook := cc.Spec.Authorization.Webhook; webhook != nil {
		maps.Copy(files, authorizationFiles(webhook))
	}
	if policy := cc.Spec.Audit.Policy; policy != "" {
		// The API server takes a file that begins with a brace for JSON, which YAML in that style is not.
		files["audit-policy-file"] = "# YAML\n" + policy
	}
	return files
}

// mountConfig gives the API server, which is the first container, its configuration files.
func mountConfig(template *corev1.PodTemplateSpec, files map[string]string) {
	if len(files) == 0 {
		return
	}
	source := &corev1.DownwardAPIVolumeSource{}
	for _, flag := range slices.Sorted(maps.Keys(files)) {
		annotation := key.ConfigAnnotationPrefix + flag
		template.Annotations[annotation] = files[flag]
		source.Items = append(source.Items, corev1.DownwardAPIVolumeFile{
			Path: flag, FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + annotation + "']"},
		})
	}
	pod := &template.Spec
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "config", VolumeSource: corev1.VolumeSource{DownwardAPI: source}})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "config", MountPath: key.ConfigDir, ReadOnly: true})
}

// egressConfig sends all but the store's traffic out through the tenant's own
// nodes: "cluster" covers kubelets and webhooks by Service, and "controlplane" webhooks by URL.
func egressConfig(tenant *v1alpha1.TenantCluster) document.Document {
	tunnel := document.Document{"proxyProtocol": "HTTPConnect", "transport": document.Document{"tcp": document.Document{
		"url": "https://" + key.Address(key.EgressHost(tenant), key.EgressPort),
		"tlsConfig": document.Document{
			"caBundle":   cert(key.TunnelCA),
			"clientCert": cert(key.TunnelClient),
			"clientKey":  privateKey(key.TunnelClient),
		},
	}}}
	return document.Document{
		"apiVersion":       "apiserver.k8s.io/v1beta1",
		"kind":             "EgressSelectorConfiguration",
		"egressSelections": []document.Document{{"name": "cluster", "connection": tunnel}, {"name": "controlplane", "connection": tunnel}},
	}
}

func authenticationConfig(providers []v1alpha1.OIDC) document.Document {
	var authenticators []document.Document
	for _, provider := range providers {
		issuer := document.Document{"url": provider.IssuerURL, "audiences": provider.Audiences, "audienceMatchPolicy": "MatchAny"}
		if provider.CertificateAuthority != "" {
			issuer["certificateAuthority"] = provider.CertificateAuthority
		}
		prefix := provider.IssuerURL + "#"
		if provider.UsernamePrefix != nil {
			prefix = *provider.UsernamePrefix
		} else if provider.UsernameClaim == "email" {
			prefix = ""
		}
		claims := document.Document{"username": document.Document{"claim": provider.UsernameClaim, "prefix": prefix}}
		rules := []document.Document{{"expression": "!user.username.startsWith('system:')", "message": "the name is reserved"}}
		if provider.GroupsClaim != "" {
			claims["groups"] = document.Document{"claim": provider.GroupsClaim, "prefix": provider.GroupsPrefix}
			rules = append(rules, document.Document{"expression": "user.groups.all(g, !g.startsWith('system:'))", "message": "a group is reserved"})
		}
		authenticators = append(authenticators, document.Document{"issuer": issuer, "claimMappings": claims, "userValidationRules": rules})
	}
	return document.Document{"apiVersion": "apiserver.config.k8s.io/v1beta1", "kind": "AuthenticationConfiguration", "jwt": authenticators}
}

// accessFlags name the configuration files and the issuers of service account tokens.
func accessFlags(cc *controllercontext.Context, files map[string]string) []string {
	var flags []string
	for _, flag := range slices.Sorted(maps.Keys(files)) {
		if flag != webhookKubeconfig {
			flags = append(flags, "--"+flag+"="+key.ConfigDir+"/"+flag)
		}
	}
	if files[authorizationFlag] == "" {
		flags = append(flags, "--authorization-mode=Node,RBAC")
	}
	if cc.Spec.Audit.ToFile {
		flags = append(flags, "--audit-log-path="+v1alpha1.SharedDir+"/audit.log", "--audit-log-maxsize=50", "--audit-log-maxbackup=2")
	} else if cc.Spec.Audit.Policy != "" {
		flags = append(flags, "--audit-log-path=-")
	}
	// The first issuer signs, and all are accepted.
	own := "https://kubernetes.default.svc." + cc.Spec.Network.DNSDomain
	issuers := slices.Compact([]string{podspec.Literal(cmp.Or(cc.Spec.Authentication.ServiceAccountIssuer, own)), own})
	for _, issuer := range issuers {
		flags = append(flags, "--service-account-issuer="+issuer)
	}
	return append(flags, "--service-account-jwks-uri="+strings.TrimSuffix(issuers[0], "/")+"/openid/v1/jwks")
}
