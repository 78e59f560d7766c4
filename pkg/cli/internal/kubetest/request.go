package kubetest

import (
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

var listKinds = map[string]string{
	"datastores":                  "DataStoreList",
	"deletedtenants":              "DeletedTenantList",
	"deployments":                 "DeploymentList",
	"events":                      "EventList",
	"fleetrollouts":               "FleetRolloutList",
	"tenantpolicies":              "TenantPolicyList",
	"hosts":                       "HostList",
	"namespaces":                  "NamespaceList",
	"nodepools":                   "NodePoolList",
	"nodes":                       "NodeList",
	"storageclasses":              "StorageClassList",
	"pods":                        "PodList",
	"tenantaccesses":              "TenantAccessList",
	"tenantclaims":                "TenantClaimList",
	"tenantpools":                 "TenantPoolList",
	"tenanttemplates":             "TenantTemplateList",
	"tenantbackups":               "TenantBackupList",
	"tenantclusters":              "TenantClusterList",
	"tenantrestores":              "TenantRestoreList",
	"validatingadmissionpolicies": "ValidatingAdmissionPolicyList",
}

type request struct {
	*http.Request

	verb, apiVersion, namespace, resource, name string
}

func parse(r *http.Request) request {
	req := request{Request: r, apiVersion: "v1"}
	parts := strings.Split(r.URL.Path, "/")[1:]
	if parts[0] == "apis" {
		req.apiVersion, parts = parts[1]+"/"+parts[2], parts[1:]
	}
	parts = parts[2:]
	if len(parts) > 2 {
		req.namespace, parts = parts[1], parts[2:]
	}
	req.resource, req.name, _ = strings.Cut(strings.Join(parts, "/"), "/")
	switch {
	case r.Method == http.MethodPost:
		req.verb = "create"
	case r.Method != http.MethodGet || req.name != "":
		req.verb = strings.ToLower(r.Method)
	case r.URL.Query().Has("watch"):
		req.verb = "watch"
	default:
		req.verb = "list"
	}
	return req
}

func (r request) selects(object *unstructured.Unstructured) bool {
	byLabel, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	involved, _, _ := unstructured.NestedString(object.Object, "involvedObject", "uid")
	return err == nil && resourceOf(object) == r.resource &&
		(r.namespace == "" || r.namespace == object.GetNamespace()) &&
		byLabel.Matches(labels.Set(object.GetLabels())) &&
		fields.ParseSelectorOrDie(r.URL.Query().Get("fieldSelector")).
			Matches(fields.Set{"metadata.name": object.GetName(), "involvedObject.uid": involved})
}
