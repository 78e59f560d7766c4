package v1alpha1

// Authentication adds ways to log in to a tenant.
type Authentication struct {
	// ServiceAccountIssuer is the https URL that service account tokens name as their issuer, for
	// federation with a cloud. Tokens of the default issuer stay valid.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	ServiceAccountIssuer string `json:"serviceAccountIssuer,omitempty"`
	// OIDC lists the identity providers whose tokens the API server accepts.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	OIDC []OIDC `json:"oidc,omitempty"`
}

// OIDC is one identity provider.
type OIDC struct {
	// IssuerURL is the provider's https URL, exactly as its tokens give it.
	// +required
	// +kubebuilder:validation:MaxLength=512
	IssuerURL string `json:"issuerURL"`
	// Audiences are the client IDs. A token must be for one of them.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=256
	Audiences []string `json:"audiences"`
	// CertificateAuthority verifies the provider, in PEM. The default is the image's public roots.
	// +optional
	// +kubebuilder:validation:MaxLength=16384
	CertificateAuthority string `json:"certificateAuthority,omitempty"`
	// UsernameClaim is the claim that names the user. The default is sub.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	UsernameClaim string `json:"usernameClaim,omitempty"`
	// UsernamePrefix goes before each user's name. As in kube-apiserver, the default is none for
	// the claim email, and otherwise the issuer's URL and "#".
	// +optional
	// +kubebuilder:validation:MaxLength=256
	UsernamePrefix *string `json:"usernamePrefix,omitempty"`
	// GroupsClaim is the claim that lists the user's groups. The default is none.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	GroupsClaim string `json:"groupsClaim,omitempty"`
	// GroupsPrefix goes before each group's name. A token with a name or group that then begins with "system:" is refused.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	GroupsPrefix string `json:"groupsPrefix,omitempty"`
}

// Authorization adds a way to decide on requests.
type Authorization struct {
	// Webhook is asked before RBAC, and may allow a request, deny it, or leave it to RBAC. It is not asked about the admin,
	// anonymous requests, nodes, the control plane, or the service accounts of kube-system.
	// +optional
	Webhook *AuthorizationWebhook `json:"webhook,omitempty"`
}

// AuthorizationWebhook is a server that answers SubjectAccessReviews of authorization.k8s.io/v1.
type AuthorizationWebhook struct {
	// URL is the server's https URL. Like any webhook, it is dialled from the tenant's nodes while the tunnel is on.
	// +required
	// +kubebuilder:validation:MaxLength=512
	URL string `json:"url"`

	// CertificateAuthority verifies the server, in PEM. The default is the image's public roots.
	// +optional
	// +kubebuilder:validation:MaxLength=16384
	CertificateAuthority string `json:"certificateAuthority,omitempty"`

	// FailurePolicy says what becomes of a request when the server gives no answer in 3 seconds. Deny, the default, refuses it.
	// NoOpinion leaves it to RBAC.
	// +optional
	// +kubebuilder:validation:Enum=Deny;NoOpinion
	FailurePolicy string `json:"failurePolicy,omitempty"`
}

// Audit holds an audit.k8s.io/v1 Policy, or says where it is.
// +kubebuilder:validation:XValidation:rule="!has(self.policy) || !has(self.policyConfigMapName)",message="set only one of policy and policyConfigMapName"
type Audit struct {
	// PolicyConfigMapName names a ConfigMap of this namespace whose only key, or whose key
	// policy.yaml, holds the policy. A change to it replaces the pods.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PolicyConfigMapName string `json:"policyConfigMapName,omitempty"`
	// Policy is the policy itself, as YAML text.
	// +optional
	// +kubebuilder:validation:MaxLength=65536
	Policy string `json:"policy,omitempty"`

	// ToFile writes the log to /shared/audit.log for a sidecar to ship, and not to the standard output of the kube-apiserver
	// container. The file is rotated at 50 MB, and two old ones are kept.
	// +optional
	ToFile bool `json:"toFile,omitempty"`
}
