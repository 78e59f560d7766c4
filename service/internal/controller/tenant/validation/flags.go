package validation

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// ownedFlags are flags that a user cannot set without breaking the tenant or its isolation.
type ownedFlags struct {
	advice string
	// names are separated by spaces.
	names string
}

const remove = "remove it"

var (
	everyProgram = ownedFlags{remove, "bind-address secure-port cert-dir client-ca-file tls-cert-file tls-private-key-file help version"}
	everyClient  = ownedFlags{remove, "kubeconfig master authentication-kubeconfig authorization-kubeconfig authentication-skip-lookup " +
		"authorization-always-allow-paths leader-elect leader-elect-resource-name leader-elect-resource-namespace leader-elect-resource-lock"}

	apiServerFlags = []ownedFlags{
		everyProgram,
		{"remove it, and choose the store with spec.dataStore", "etcd-servers etcd-servers-overrides etcd-prefix etcd-cafile etcd-certfile " +
			"etcd-keyfile etcd-compaction-interval storage-backend"},
		{"remove it, and use spec.network", "service-cluster-ip-range"},
		{"remove it, and use spec.endpoint", "advertise-address endpoint-reconciler-type"},
		{"remove it, and use spec.authorization", "authorization-mode authorization-config"},
		{"remove it, and use spec.encryption", "encryption-provider-config"},
		{"remove it, and use spec.controlPlane.shutdownDelay", "shutdown-delay-duration"},
		{"remove it, and use spec.certificates.serviceAccountKeySecretName", "service-account-signing-key-file"},
		{remove, "anonymous-auth enable-bootstrap-token-auth " +
			"kubelet-client-certificate kubelet-client-key proxy-client-cert-file proxy-client-key-file requestheader-client-ca-file " +
			"requestheader-allowed-names service-account-signing-endpoint"},
		{"remove it, and use spec.addons.konnectivity", "egress-selector-config-file"},
	}
	controllerManagerFlags = []ownedFlags{
		everyProgram, everyClient,
		{"remove it, and use spec.network", "cluster-cidr service-cluster-ip-range"},
		{remove, "cluster-signing-cert-file cluster-signing-key-file root-ca-file service-account-private-key-file use-service-account-credentials"},
	}
	schedulerFlags = []ownedFlags{everyProgram, everyClient, {remove, "write-config-to"}}
)

func owner(groups []ownedFlags, name string) (advice string, owned bool) {
	for _, group := range groups {
		if slices.Contains(strings.Fields(group.names), name) {
			return group.advice, true
		}
	}
	return "", false
}

// trustFlag matches flags by which a user could bring in keys or identities that no rotation ends, or turn off a check that Berth's own rest on.
// Berth 0.2.0 accepted them, so they are refused only in a spec that is new.
type trustFlag struct {
	// pattern is for path.Match, and covers flags of the same family that a later Kubernetes adds.
	pattern, advice string
	// refuses is nil if no value is allowed.
	refuses func(value string) bool
}

// guardPlugins keep nodes and certificate requests within their rights, give pods their tokens, and enforce the quota.
var guardPlugins = []string{
	"NodeRestriction", "CertificateApproval", "CertificateSigning", "CertificateSubjectRestriction", "ServiceAccount", "ValidatingAdmissionPolicy",
}

// trustFlags hold for all three programs, since none has a harmless flag of these names.
var trustFlags = []trustFlag{
	{pattern: "tls-sni-cert-key", advice: "remove it, and add names with spec.endpoint.extraSANs, or bring a CA with spec.certificates.caSecretName"},
	{pattern: "cluster-signing-*-file", advice: "remove it, and bring a CA with spec.certificates.caSecretName"},
	{pattern: "service-account-key-file", advice: "remove it; berth rotate --service-account replaces the key"},
	{pattern: "service-account-lookup", advice: "remove it, or deleted tokens would stay valid"},
	{pattern: "token-auth-file", advice: "remove it, and use berth kubeconfig --user or spec.authentication.oidc"},
	{pattern: "kubelet-certificate-authority", advice: "remove it; kubelets are verified by the cluster CA"},
	{pattern: "requestheader-uid-headers", advice: "remove it, or name just X-Remote-Uid", refuses: func(value string) bool { return value != "X-Remote-Uid" }},
	{pattern: "requestheader-[^u]*", advice: remove},
	{pattern: "requestheader-username-headers", advice: remove},
	{pattern: "peer-*", advice: remove},
	{pattern: "emulated-version", advice: "remove it, and use spec.version"},
	{pattern: "admission-control", advice: "remove it, and use enable-admission-plugins"},
	{pattern: "disable-admission-plugins", advice: "leave out " + strings.Join(guardPlugins, ", "), refuses: func(value string) bool {
		// The value is a line of CSV, which may quote a name.
		return slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }), func(plugin string) bool {
			return slices.Contains(guardPlugins, plugin)
		})
	}},
}

func refusedForTrust(arg v1alpha1.Arg) (advice string, refused bool) {
	for _, flag := range trustFlags {
		if matches, _ := path.Match(flag.pattern, arg.Name); matches && (flag.refuses == nil || flag.refuses(arg.Value)) {
			return flag.advice, true
		}
	}
	return "", false
}

// acceptTrustFlags comes after the names have their one spelling.
func acceptTrustFlags(plane *v1alpha1.ControlPlane, found *problems) {
	for _, component := range Components(plane) {
		for i, arg := range component.ExtraArgs {
			_, reported := owner(component.owned, arg.Name)
			if advice, refused := refusedForTrust(arg); refused && !reported && flagName.MatchString(arg.Name) {
				found.add(component.Path.Child("extraArgs").Index(i), "Berth owns --%s; %s", arg.Name, advice)
			}
		}
	}
}

// AcceptStored is [Accept] for a spec that a tenant runs by already. It keeps the flags that Berth has since come to refuse.
func AcceptStored(stored *v1alpha1.TenantClusterSpec) (*v1alpha1.TenantClusterSpec, error) {
	rest := stored.DeepCopy()
	for _, component := range Components(&rest.ControlPlane) {
		component.ExtraArgs = slices.DeleteFunc(component.ExtraArgs, func(arg v1alpha1.Arg) bool {
			_, never := owner(component.owned, arg.Name)
			_, refused := refusedForTrust(arg)
			return refused && !never && flagName.MatchString(arg.Name)
		})
	}
	spec, err := Accept(rest)
	if err != nil {
		return nil, err
	}
	for i, component := range Components(&spec.ControlPlane) {
		// What Accept once stored has its one spelling already.
		if given := Components(&stored.ControlPlane)[i].ExtraArgs; len(given) > len(component.ExtraArgs) {
			component.ExtraArgs = slices.Clone(given)
		}
	}
	return spec, nil
}
