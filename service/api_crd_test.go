//go:build apiserver

package service

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// manifest returns an object named "one", whose spec has the given fields in YAML.
func manifest(t *testing.T, kind, namespace, fields string) *unstructured.Unstructured {
	t.Helper()
	objects, err := decode(fmt.Appendf(nil, "apiVersion: berth.dev/v1alpha1\nkind: %s\nmetadata: {name: one}\nspec: {%s}", kind, fields))
	must(t, err)
	objects[0].SetNamespace(namespace)
	return objects[0]
}

const (
	version  = "version: v1.34.3, "
	external = "external: {endpoints: [etcd.example.com], credentialsSecretName: etcd}"
)

func TestAPITenantsThatAreRefused(t *testing.T) {
	const release = "must be a whole Kubernetes release from v1.32.0 on, such as v1.34.3"
	many := func(item string, count int) string { return "[" + strings.Repeat(item+",", count) + "]" }
	for name, c := range map[string]struct{ spec, field, fix string }{
		"no version":          {"", "spec.version", "Required"},
		"a minor":             {`version: "1.34"`, "spec.version", release},
		"a minor as a number": {"version: 1.34", "spec.version", "must be of type string"},
		"latest":              {"version: latest", "spec.version", release},
		"too old":             {"version: v1.31.0", "spec.version", release},
		"a candidate":         {"version: v1.35.0-rc.1", "spec.version", release},
		"a misspelt field":    {version + "replica: 3", "spec.replica", "unknown field"},
		"no replicas":         {version + "controlPlane: {replicas: 0}", "spec.controlPlane.replicas", "greater than or equal to 1"},
		"an unknown type":     {version + "endpoint: {type: Ingress}", "spec.endpoint.type", `"NodePort", "LoadBalancer", "ClusterIP"`},
		"a port too high":     {version + "endpoint: {port: 65536}", "spec.endpoint.port", "less than or equal to 65535"},
		"an unknown policy":   {version + "deletionPolicy: Keep", "spec.deletionPolicy", `"Delete", "Retain"`},
		"too many names":      {version + "endpoint: {extraSANs: " + many("example.com", 65) + "}", "spec.endpoint.extraSANs", "at most 64"},
		"too many flags":      {version + "controlPlane: {scheduler: {extraArgs: " + many("{name: v}", 65) + "}}", "scheduler.extraArgs", "at most 64"},
		"a volume of nothing": {version + "controlPlane: {apiServer: {extraVolumes: [{mountPath: /a}]}}", "extraVolumes[0]", "set exactly one of"},

		"a tunnel port too high":   {version + "endpoint: {tunnelPort: 65536}", "spec.endpoint.tunnelPort", "less than or equal to 65535"},
		"a switch as text":         {version + `addons: {coreDNS: {enabled: "no"}}`, "spec.addons.coreDNS.enabled", "must be of type boolean"},
		"a long Corefile":          {version + "addons: {coreDNS: {extraCorefile: " + strings.Repeat("x", 16385) + "}}", "coreDNS.extraCorefile", "16384"},
		"a source of nothing":      {version + "addons: {manifests: [{}]}", "spec.addons.manifests[0]", "set exactly one of"},
		"a source of both kinds":   {version + "addons: {manifests: [{secretName: a, configMapName: a}]}", "spec.addons.manifests[0]", "set exactly one of"},
		"a source with no name":    {version + `addons: {manifests: [{secretName: ""}]}`, "manifests[0].secretName", "at least 1"},
		"too many sources":         {version + "addons: {manifests: " + many("{secretName: a}", 17) + "}", "spec.addons.manifests", "at most 16"},
		"kubelet settings as text": {version + "kubelet: {config: text}", "spec.kubelet.config", "must be of type object"},
		"proxy settings as a list": {version + "addons: {kubeProxy: {config: [a]}}", "kubeProxy.config", "must be of type object"},
		"no issuer":                {version + "authentication: {oidc: [{audiences: [a]}]}", "oidc[0].issuerURL", "Required"},
		"no audience":              {version + "authentication: {oidc: [{issuerURL: a, audiences: []}]}", "oidc[0].audiences", "at least 1"},
		"too many providers":       {version + "authentication: {oidc: " + many("{issuerURL: a, audiences: [a]}", 9) + "}", "authentication.oidc", "at most 8"},
		"two audit policies":       {version + "audit: {policy: a, policyConfigMapName: a}", "spec.audit", "set only one of"},

		"pods around services": {version + "network: {podCIDRs: [10.0.0.0/8]}", "spec.network", "choose ranges that share no address"},
		"services around pods": {version + `network: {serviceCIDRs: [" 10.240.0.1/12"]}`, "spec.network", "choose ranges that share no address"},
		"no prefix length":     {version + "network: {podCIDRs: [10.1.0.0]}", "spec.network.podCIDRs", "must be a CIDR, such as"},
		"a malformed range":    {version + "network: {serviceCIDRs: [10.300.0.0/16]}", "spec.network.serviceCIDRs", "must be a CIDR, such as"},
		"mixed families":       {version + `network: {podCIDRs: ["fd00::/48"]}`, "spec.network", "same IP families"},
		"no ranges":            {version + "network: {podCIDRs: []}", "spec.network.podCIDRs", "at least 1"},
		"three ranges":         {version + "network: {podCIDRs: " + many("10.1.0.0/16", 3) + "}", "spec.network.podCIDRs", "at most 2"},
	} {
		t.Run(name, func(t *testing.T) {
			must(t, refusal(admin.Create(t.Context(), manifest(t, "TenantCluster", home, c.spec), client.DryRunAll), c.field, c.fix))
		})
	}
}

func TestAPIStoresThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ spec, field, fix string }{
		"neither kind": {"etcd: {}", "spec.etcd", "set exactly one of managed and external"},
		"both kinds":   {"etcd: {managed: {}, " + external + "}", "spec.etcd", "set exactly one of managed and external"},
		"two members":  {"etcd: {managed: {replicas: 2}}", "spec.etcd.managed.replicas", `"1", "3"`},
		"a tiny size":  {"etcd: {managed: {size: 255Mi}}", "spec.etcd.managed.size", "must be at least 256Mi"},
		"no unit":      {"etcd: {managed: {size: 8}}", "spec.etcd.managed.size", "must be at least 256Mi"},
		"no endpoints": {"etcd: {external: {endpoints: [], credentialsSecretName: a}}", "spec.etcd.external.endpoints", "at least 1"},
		"no room":      {"etcd: {managed: {}}, maxTenants: 0", "spec.maxTenants", "greater than or equal to 1"},
	} {
		t.Run(name, func(t *testing.T) {
			must(t, refusal(admin.Create(t.Context(), manifest(t, "DataStore", "", c.spec), client.DryRunAll), c.field, c.fix))
		})
	}
}

func TestAPIOtherKindsThatAreRefused(t *testing.T) {
	for spec, says := range map[string]string{
		"FleetRollout maxFailures: 1":                                      "set version, templateName or refreshComponents",
		"FleetRollout version: '1.34'":                                     "whole Kubernetes release",
		"FleetRollout " + version + "maxConcurrent: 0%":                    "percentage from 1% to 100%",
		"FleetRollout " + version + "progressDeadline: 1d":                 "spec.progressDeadline",
		"FleetRollout " + version + "waves: [{soak: 1m}]":                  "spec.waves[0].name",
		"TenantPolicy quota: {hard: {pods: 1}}":                            "needs a namespaceSelector",
		"TenantPolicy maxTTL: 7d":                                          "in the units s, m and h",
		"TenantCluster " + version + "ttl: 0s":                             "at least 1s",
		"TenantCluster templateName: 'CI '":                                "lower-case letters",
		"TenantTemplate tenant: {templateName: a}":                         "cannot name another template",
		"TenantTemplate nodePools: [{name: a, clusterName: b}]":            "leave out clusterName",
		"TenantTemplate nodePools: [{name: a, pods: {}, microVMs: {}}]":    "set only one of",
		"NodePool replicas: 1":                                             "spec.clusterName: Required",
		"TenantPool templateName: a, size: 3, maxSize: 2":                  "must be at least size",
		"TenantClaim ttl: 1h":                                              "spec.poolName: Required",
		"TenantAccess clusterName: a, user: berth-admin":                   "is reserved",
		"TenantAccess clusterName: a, user: 'System:node:a'":               "is reserved",
		"TenantAccess clusterName: a, user: 'ann '":                        "no space before or after",
		"TenantAccess clusterName: a, user: a, ttl: 721h":                  "at most 720h",
		"TenantAccess clusterName: a, user: a, groups: ['system:masters']": "is reserved",
		"TenantAccess clusterName: a, user: a, groups: ['berth:access:a']": "is reserved",
		"TenantAccess clusterName: a, user: a, clusterRole: ../a":          "name of a ClusterRole",
		"TenantPolicy allowedDataStores: []":                               "at least 1",
		"TenantCluster " + version + "maintenanceWindow: {}":               "spec.maintenanceWindow.schedule",
	} {
		kind, fields, _ := strings.Cut(spec, " ")
		must(t, refusal(admin.Create(t.Context(), manifest(t, kind, home, fields), client.DryRunAll), says))
	}
}

func TestAPINodePoolsThatAreRefused(t *testing.T) {
	for spec, says := range map[string]string{
		"pods: {}, microVMs: {}":                   "set only one of",
		"pods: {}, replicas: 251":                  "at most 250",
		"registryMirrors: {a.io: 'https://b.io'}":  "configure the runtime itself",
		"pods: {resources: {limits: {cpu: 0}}}":    "positive number of processors",
		"pods: {resources: {limits: {memory: 4}}}": "such as 4Gi",
		"pods: {disk: '1e2000000000'}":             "such as 10Gi",
		"microVMs: {memory: 512Mi}":                "from 768Mi",
	} {
		must(t, refusal(admin.Create(t.Context(), manifest(t, "NodePool", home, "clusterName: a, "+spec), client.DryRunAll), says))
	}
	pool := manifest(t, "NodePool", newNamespace(t), "clusterName: a, pods: {}")
	must(t, admin.Create(t.Context(), pool))
	must(t, refusal(admin.Patch(t.Context(), pool, merge(`{"spec":{"pods":null,"microVMs":{}}}`)), "create another NodePool"))
}

func TestAPIEdits(t *testing.T) {
	namespace := newNamespace(t)
	tenant, store := manifest(t, "TenantCluster", namespace, version), manifest(t, "DataStore", "", "etcd: {managed: {}}")
	must(t, admin.Create(t.Context(), tenant))
	must(t, admin.Create(t.Context(), store))
	single := manifest(t, "DataStore", "", "etcd: {managed: {replicas: 1}}")
	single.SetName("single")
	must(t, admin.Create(t.Context(), single))
	frozenNetwork, frozenStore := []string{"spec.network", "cannot be changed; set it back"}, []string{"spec.etcd.managed", "create another DataStore"}

	for name, c := range map[string]struct {
		object  *unstructured.Unstructured
		spec    string
		refused []string
	}{
		"another version":      {tenant, `{"version":"v1.35.0"}`, nil},
		"the default ranges":   {tenant, `{"network":null}`, nil},
		"other ranges":         {tenant, `{"network":{"podCIDRs":["10.1.0.0/16"]}}`, frozenNetwork},
		"another domain":       {tenant, `{"network":{"dnsDomain":"example.com"}}`, frozenNetwork},
		"a limit":              {store, `{"maxTenants":5}`, nil},
		"the same size anew":   {store, `{"etcd":{"managed":{"size":"8192Mi"}}}`, nil},
		"another size":         {store, `{"etcd":{"managed":{"size":"9Gi"}}}`, frozenStore},
		"other members":        {store, `{"etcd":{"managed":{"replicas":1}}}`, frozenStore},
		"more members":         {single, `{"etcd":{"managed":{"replicas":3}}}`, nil},
		"another class":        {store, `{"etcd":{"managed":{"storageClassName":"fast"}}}`, frozenStore},
		"another kind of etcd": {store, `{"etcd":{"managed":null,"external":{"endpoints":["a"],"credentialsSecretName":"a"}}}`, []string{"cannot change between"}},
	} {
		t.Run(name, func(t *testing.T) {
			err := admin.Patch(t.Context(), c.object.DeepCopy(), merge(`{"spec":`+c.spec+`}`), client.DryRunAll)
			if c.refused != nil {
				err = refusal(err, c.refused...)
			}
			must(t, err)
		})
	}
}

func TestAPIObjectsThatAreAccepted(t *testing.T) {
	team := newNamespace(t)
	accepted := map[string]*unstructured.Unstructured{
		"a loosely written version": manifest(t, "TenantCluster", team, `version: " V1.34.3 "`),
		"a future version":          manifest(t, "TenantCluster", team, "version: 1.100.0"),
		"IPv6":                      manifest(t, "TenantCluster", team, version+`network: {podCIDRs: ["fd00::/48"], serviceCIDRs: ["fd01::/112"]}`),
		"both families": manifest(t, "TenantCluster", team,
			version+`network: {podCIDRs: [10.1.0.0/16, "fd00::/48"], serviceCIDRs: [10.2.0.0/16, "fd01::/112"]}`),
		"addons and free-form settings": manifest(t, "TenantCluster", team, version+`kubelet: {config: {maxPods: 50}},
  addons: {konnectivity: {enabled: false}, kubeProxy: {config: {mode: nftables}}, manifests: [{secretName: a}, {configMapName: a}]}`),
		"OIDC and audit": manifest(t, "TenantCluster", team,
			version+`authentication: {oidc: [{issuerURL: "https://example.com", audiences: [a], usernamePrefix: ""}]}, audit: {policyConfigMapName: a}`),
		"an external store": manifest(t, "DataStore", "", "etcd: {"+external+"}"),
		"a size in bytes":   manifest(t, "DataStore", "", "etcd: {managed: {size: 1073741824}}"),
	}
	examples, err := filepath.Glob("../examples/*.yaml")
	must(t, err)
	for _, path := range examples {
		text, err := os.ReadFile(path)
		must(t, err)
		objects, err := decode(text)
		must(t, err)
		for i, object := range objects {
			object.SetNamespace(team)
			accepted[fmt.Sprint(filepath.Base(path), " ", i)] = object
		}
	}
	for name, object := range accepted {
		t.Run(name, func(t *testing.T) { must(t, admin.Create(t.Context(), object, client.DryRunAll)) })
	}
}

func TestAPIDefaults(t *testing.T) {
	tenant := &v1alpha1.TenantCluster{Spec: v1alpha1.TenantClusterSpec{Version: "v1.34.3"}}
	tenant.Namespace, tenant.Name = newNamespace(t), "one"
	store := &v1alpha1.DataStore{Spec: v1alpha1.DataStoreSpec{Etcd: v1alpha1.Etcd{Managed: &v1alpha1.ManagedEtcd{}}}}
	store.Name = "one"
	for _, object := range []client.Object{tenant, store} {
		must(t, admin.Create(t.Context(), object))
		must(t, reload(t, object))
	}
	expect(t, v1alpha1.TenantClusterSpec{
		Version:        "v1.34.3",
		ControlPlane:   v1alpha1.ControlPlane{Replicas: new(int32(1))},
		Endpoint:       v1alpha1.Endpoint{Type: v1alpha1.EndpointNodePort},
		Network:        v1alpha1.Network{PodCIDRs: []string{"10.244.0.0/16"}, ServiceCIDRs: []string{"10.96.0.0/12"}, DNSDomain: "cluster.local"},
		DeletionPolicy: v1alpha1.DeletionPolicyDelete,
	}, *tenantstate.Asked(tenant))
	// A default of the CRD would beat a template.
	expect(t, v1alpha1.TenantClusterSpec{Version: "v1.34.3"}, tenant.Spec)
	expect(t, &v1alpha1.ManagedEtcd{Replicas: 3, Size: new(resource.MustParse("8Gi"))}, store.Spec.Etcd.Managed)
	// kstatus must not take an object that Berth has yet to see for a current one.
	expect(t, []int64{-1, -1}, []int64{tenant.Status.ObservedGeneration, store.Status.ObservedGeneration})
}
