package serverpods

import (
	"cmp"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

const (
	authorizationFlag = "authorization-config"
	// webhookKubeconfig is the one configuration file that no flag names.
	webhookKubeconfig = "authorization-webhook.conf"
)

// The webhook is not asked about those who make the tunnel to it work, or who run the cluster. The admin passes before any authorizer.
var (
	ownUsers  = []string{"system:kube-controller-manager", "system:kube-scheduler", key.KubeletClientUser, key.TunnelUser}
	ownGroups = []string{"system:unauthenticated", "system:nodes", "system:bootstrappers", "system:serviceaccounts:kube-system"}
)

// authorizationFiles put a webhook between the Node authorizer and RBAC.
func authorizationFiles(webhook *v1alpha1.AuthorizationWebhook) map[string]string {
	server := document.Document{"server": webhook.URL}
	if webhook.CertificateAuthority != "" {
		server["certificate-authority-data"] = []byte(webhook.CertificateAuthority)
	}
	list := func(names []string) string { return "['" + strings.Join(names, "', '") + "']" }
	return map[string]string{
		webhookKubeconfig: document.YAML(document.Kubeconfig(server, document.Document{})),
		authorizationFlag: document.YAML(document.Document{
			"apiVersion": "apiserver.config.k8s.io/v1",
			"kind":       "AuthorizationConfiguration",
			"authorizers": []document.Document{
				{"type": "Node", "name": "node"},
				{"type": "Webhook", "name": "webhook", "webhook": document.Document{
					"connectionInfo":             document.Document{"type": "KubeConfigFile", "kubeConfigFile": key.ConfigDir + "/" + webhookKubeconfig},
					"timeout":                    "3s",
					"failurePolicy":              cmp.Or(webhook.FailurePolicy, "Deny"),
					"subjectAccessReviewVersion": "v1",
					"matchConditionSubjectAccessReviewVersion": "v1",
					"matchConditions": []document.Document{
						{"expression": "!(request.user in " + list(ownUsers) + ")"},
						{"expression": "!request.groups.exists(group, group in " + list(ownGroups) + ")"},
					},
				}},
				{"type": "RBAC", "name": "rbac"},
			},
		}),
	}
}
