//go:build apiserver

package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// create makes an object, which goes when the test ends, whatever its finalizers.
func create(t *testing.T, kind, namespace, name, fields string) *unstructured.Unstructured {
	t.Helper()
	object := manifest(t, kind, namespace, fields)
	object.SetName(name)
	must(t, admin.Create(t.Context(), object))
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		must(t, client.IgnoreNotFound(admin.Patch(ctx, object, merge(`{"spec":{"deletionProtection":false}}`), client.FieldValidation("Ignore"))))
		must(t, client.IgnoreNotFound(admin.Delete(ctx, object)))
		must(t, client.IgnoreNotFound(admin.Patch(ctx, object, merge(`{"metadata":{"finalizers":null}}`))))
	})
	return object
}

// limit makes a policy for a namespace, and waits until the API server goes by its status. That of the template "canary" tells.
func limit(t *testing.T, namespace, fields string) *unstructured.Unstructured {
	t.Helper()
	if !strings.Contains(fields, "maxReplicas") {
		fields += ", maxReplicas: 9"
	}
	policy := create(t, "TenantPolicy", "", namespace, "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "+namespace+"}}, "+fields)
	eventually(t, func() error {
		return refusal(admin.Create(t.Context(), manifest(t, "TenantPool", namespace, "templateName: canary"), client.DryRunAll), "10 replicas")
	})
	return policy
}

const (
	strict = `maxQuota: 1Gi, maxTTL: 168h, maxReplicas: 3, allowPrivilegedWorkers: false, allowedTemplates: [canary, good, big, endless, privileged],
  allowedVersions: ">=1.33.4, <1.35", allowedEndpointTypes: [NodePort, Gateway], allowedDataStores: [" Main"], allowedExtraArgs: [--event_ttl],
  allowedBackupHosts: ["*.example.com", "https://s3.example.org:9000/"], allowedOIDCHosts: [id.example.com], allowedWebhookHosts: [authz.example.com],
  allowedSidecarImages: ["example.com/kms:*"], allowedPodAnnotations: [example.com/*], allowedLabels: [team],
  allowedAccessRoles: [view], allowedAccessGroups: ["team-*"]`
	ends = version + "ttl: 1h, "
)

func destination(host string) string {
	return "destination: {s3: {endpoint: '" + host + "', bucket: abc, credentialsSecretName: a}, encryptionSecretName: a}"
}

func TestAPIPoliciesRefuseWhatIsApplied(t *testing.T) {
	startOperator(t, false)
	for name, spec := range map[string]string{
		"canary":     "tenant: {controlPlane: {replicas: 10}}",
		"good":       "tenant: {" + ends + "}",
		"big":        "tenant: {" + ends + "dataStore: {quota: 2Gi}}",
		"endless":    "tenant: {" + version + "}",
		"privileged": "tenant: {" + ends + "}, nodePools: [{name: a, pods: {}}]",
		"recorded":   "tenant: {" + ends + "deletionProtection: true, audit: {policyConfigMapName: a}, backup: {schedule: '@daily', " + destination("a") + "}}",
	} {
		create(t, "TenantTemplate", "", name, spec)
	}
	capped, demanding, free := newNamespace(t), newNamespace(t), newNamespace(t)
	limit(t, capped, strict)
	limit(t, demanding, "require: {backup: true, audit: true, deletionProtection: true}, allowExtraArgs: false, allowedAccessRoles: [view]")

	for _, c := range []struct{ namespace, kind, spec, refused string }{
		{capped, "TenantCluster", ends, ""},
		{free, "TenantCluster", version + "dataStore: {quota: 1Ti}, controlPlane: {replicas: 10}", ""},
		{capped, "TenantCluster", ends + "dataStore: {quota: 1073741824}, controlPlane: {replicas: 3}", ""},
		{capped, "TenantCluster", ends + "dataStore: {quota: 1Ti}", "a dataStore.quota of 1Ti (maxQuota: 1Gi)"},
		{capped, "TenantCluster", ends + "controlPlane: {replicas: 4}", "4 replicas (maxReplicas: 3)"},
		{capped, "TenantCluster", version, "a tenant without a ttl (maxTTL: 168h)"},
		{capped, "TenantCluster", version + "ttl: 168h1s", "a ttl of 168h1s"},
		{capped, "TenantCluster", "ttl: 1h, version: ' V1.33.4'", ""},
		{capped, "TenantCluster", "ttl: 1h, version: 1.33.3", "version 1.33.3 (allowedVersions: >=1.33.4, <1.35)"},
		{capped, "TenantCluster", "ttl: 1h, version: v1.35.0", "version v1.35.0"},
		{capped, "TenantCluster", ends + "endpoint: {type: LoadBalancer}", "an endpoint of type LoadBalancer"},
		{capped, "TenantCluster", ends + "dataStore: {name: 'MAIN '}", ""},
		{capped, "TenantCluster", ends + "dataStore: {name: other}", "DataStore other"},
		{capped, "TenantCluster", ends + "controlPlane: {apiServer: {extraArgs: [{name: event-ttl}]}}", ""},
		{capped, "TenantCluster", ends + "controlPlane: {scheduler: {extraArgs: [{name: --v}]}}", "the flag --v (allowedExtraArgs"},
		{capped, "TenantCluster", ends + "backup: {" + destination("HTTPS://a.example.com.:443/") + "}", ""},
		{capped, "TenantCluster", ends + "backup: {" + destination("s3.example.org:9000") + "}", ""},
		{capped, "TenantCluster", ends + "backup: {" + destination("") + "}", "backups at s3.us-east-1.amazonaws.com"},
		{capped, "TenantCluster", ends + "authentication: {oidc: [{issuerURL: 'https://id.example.com/a', audiences: [a]}]}", ""},
		{capped, "TenantCluster", ends + "authentication: {oidc: [{issuerURL: 'https://example.com/a', audiences: [a]}]}", "the OIDC issuer example.com"},
		{capped, "TenantCluster", ends + "authorization: {webhook: {url: 'https://a.example.com'}}", "the authorization webhook a.example.com"},
		{capped, "TenantCluster", ends + "controlPlane: {sidecars: [{name: a, image: 'example.com/kms:1'}], podAnnotations: {prometheus.io/a: b}}", ""},
		{capped, "TenantCluster", ends + "controlPlane: {sidecars: [{name: a, image: busybox}]}", "the sidecar image busybox"},
		{capped, "TenantCluster", ends + "controlPlane: {podAnnotations: {a: b}}", "the pod annotation a"},
		{capped, "TenantCluster", ends + "controlPlane: {podLabels: {team: a}}, endpoint: {labels: {b: c}}", "the label b"},

		{capped, "TenantCluster", "templateName: good", ""},
		{capped, "TenantCluster", "templateName: recorded", "TenantTemplate recorded (allowedTemplates"},
		{capped, "TenantCluster", "templateName: big", "a dataStore.quota of 2Gi, as TenantTemplate big would have it"},
		{capped, "TenantCluster", "templateName: big, dataStore: {quota: 1Gi}", ""},
		{capped, "TenantCluster", "templateName: endless", "a tenant without a ttl, as TenantTemplate endless"},
		{capped, "TenantCluster", "templateName: endless, ttl: 1h", ""},
		{capped, "TenantCluster", "templateName: privileged", "privileged pods, as TenantTemplate privileged"},
		{capped, "TenantPool", "templateName: endless", ""},
		{capped, "TenantPool", "templateName: big", "a dataStore.quota of 2Gi"},
		{capped, "TenantClaim", "poolName: a", ""},
		{capped, "TenantClaim", "poolName: a, ttl: 169h", "a ttl of 169h"},
		{capped, "TenantAccess", "clusterName: a, user: a, groups: [team-a], clusterRole: view", ""},
		{capped, "TenantAccess", "clusterName: a, user: a, ttl: 200h", "a ttl of 200h"},
		{capped, "TenantAccess", "clusterName: a, user: a, clusterRole: cluster-admin", "the role cluster-admin (allowedAccessRoles: view)"},
		{capped, "TenantAccess", "clusterName: a, user: a, groups: [admins]", "the group admins"},
		{capped, "NodePool", "clusterName: a, microVMs: {}", ""},
		{capped, "NodePool", "clusterName: a, pods: {}", "privileged pods (allowPrivilegedWorkers: false)"},
		{capped, "TenantBackup", "clusterName: a, " + destination("example.net"), "backups at example.net"},
		{capped, "TenantRestore", "clusterName: a, source: {location: a, " + destination("example.net") + "}", "backups at example.net"},
		{capped, "TenantRestore", "clusterName: a, backupName: a, quota: 2Gi", "a quota of 2Gi"},
		{capped, "TenantRestore", "clusterName: a, backupName: a, dataStoreName: b", "DataStore b"},

		{demanding, "TenantCluster", "templateName: recorded", ""},
		{demanding, "TenantCluster", version, "a tenant without backup.schedule (require.backup: true)"},
		{demanding, "TenantCluster", "templateName: good", "a tenant without an audit policy, as TenantTemplate good"},
		{demanding, "TenantCluster", "templateName: recorded, audit: {}", "a tenant without an audit policy"},
		{demanding, "TenantCluster", "templateName: recorded, backup: {}", "a tenant without backup.schedule"},
		{demanding, "TenantCluster", "templateName: recorded, deletionProtection: false", "a tenant without deletionProtection"},
		{demanding, "TenantCluster", "templateName: recorded, controlPlane: {apiServer: {extraArgs: [{name: v}]}}", "the flag --v (allowExtraArgs: false)"},
		{demanding, "TenantAccess", "clusterName: a, user: a, groups: [a]", "the group a (allowedAccessGroups: none)"},
	} {
		err := admin.Create(t.Context(), manifest(t, c.kind, c.namespace, c.spec), client.DryRunAll)
		if c.refused != "" {
			err = refusal(err, "TenantPolicy "+c.namespace+" does not allow", c.refused)
		}
		if err != nil {
			t.Errorf("%s %s: %v", c.kind, c.spec, err)
		}
	}
	plane := objectIn(t, capped,
		"apiVersion: controlplane.cluster.x-k8s.io/v1alpha1\nkind: BerthControlPlane\nmetadata: {name: a}\nspec: {"+version+"replicas: 4}")
	must(t, refusal(admin.Create(t.Context(), plane, client.DryRunAll), "4 replicas"))
}

func TestAPIATighterPolicyBlocksOnlyWhatGetsWorse(t *testing.T) {
	startOperator(t, false)
	namespace := newNamespace(t)
	create(t, "TenantTemplate", "", "canary", "tenant: {controlPlane: {replicas: 10}}")
	tenant := create(t, "TenantCluster", namespace, "one", version+"dataStore: {quota: 2Gi}, deletionProtection: true")
	policy := limit(t, namespace, "maxQuota: 1Gi, maxTTL: 1h, maxReplicas: 2, require: {deletionProtection: true}")
	edit := func(spec string) error {
		return admin.Patch(t.Context(), tenant.DeepCopy(), merge(`{"spec":`+spec+`}`), client.DryRunAll)
	}
	for _, spec := range []string{`{"version":"v1.34.4"}`, `{"hibernated":true}`, `{"dataStore":{"quota":"1Gi"}}`, `{"deletionProtection":false}`} {
		must(t, edit(spec))
	}
	must(t, refusal(edit(`{"dataStore":{"quota":"3Gi"}}`), "maxQuota"))
	scale := func(replicas int) error {
		return admin.SubResource("scale").Patch(t.Context(), tenant.DeepCopy(), merge(fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas)), client.DryRunAll)
	}
	must(t, refusal(scale(3), "3 replicas (maxReplicas: 2)"))
	must(t, scale(2))

	t.Log("the API server reads a selector as the operator does")
	for selector, binds := range map[string]bool{
		`"operator":"In","values":["` + namespace + `"]`: true, `"operator":"NotIn","values":["` + namespace + `"]`: false,
		`"operator":"NotIn","values":["a"]`: true, `"operator":"NotIn"`: false, `"operator":"Exists"`: true, `"operator":"DoesNotExist"`: false,
	} {
		must(t, admin.Patch(t.Context(), policy,
			merge(`{"spec":{"namespaceSelector":{"matchLabels":null,"matchExpressions":[{"key":"kubernetes.io/metadata.name",`+selector+`}]}}}`)))
		eventually(t, func() error {
			if err := scale(3); !binds {
				return err
			}
			return refusal(scale(3), "maxReplicas")
		})
	}
}

func TestAPIWhatATeamMayDo(t *testing.T) {
	startOperator(t, false)
	namespace, other, member := newNamespace(t), newNamespace(t), actingAs(t, "member")
	create(t, "TenantTemplate", "", "canary", "tenant: {controlPlane: {replicas: 10}}")
	secret := create(t, "TenantTemplate", "", "secret", "")
	own, foreign := limit(t, namespace, "maxTTL: 1h, maxQuota: 1Gi, allowedTemplates: [canary]"), limit(t, other, "maxTTL: 1h")
	bindUser(t, namespace, "member", "ClusterRole", v1alpha1.TeamRole)
	read := func(object *unstructured.Unstructured) error {
		return member.Get(t.Context(), client.ObjectKeyFromObject(object), object.DeepCopy())
	}
	eventually(t, func() error { return read(own) })
	must(t, errors.Join(refusal(read(foreign), "forbidden"), refusal(read(secret), "forbidden")))

	tenant := create(t, "TenantCluster", namespace, "one", ends+"audit: {policyConfigMapName: a}, endpoint: {port: 30001}")
	eventually(t, func() error {
		return errors.Join(reload(t, tenant), refusal(fmt.Errorf("%v", tenant.GetFinalizers()), "berth.dev/"))
	})
	for patch, refused := range map[string]string{
		`{"spec":{"version":"v1.34.4","hibernated":true,"controlPlane":{"replicas":2},"endpoint":{"type":"ClusterIP"}}}`: "",
		`{"spec":{"certificates":{"rotation":{"kubeconfigs":1}}},"metadata":{"labels":{"a":"b"}}}`:                       "",
		`{"spec":{"addons":{"manifests":[{"secretName":"a"}]}}}`:                                                         "cannot set spec.addons",
		`{"spec":{"controlPlane":{"apiServer":{"extraVolumes":[{"mountPath":"/a","secretName":"a"}]}}}}`:                 "but for its replicas",
		`{"spec":{"certificates":{"caSecretName":"a"}}}`:                                                                 "but for its rotation",
		`{"spec":{"certificates":{}}}`:                              "spec.certificates",
		`{"spec":{"endpoint":{"port":null}}}`:                       "but for its type",
		`{"spec":{"audit":null}}`:                                   "cannot set spec.audit",
		`{"spec":{"dataStore":{"quota":"1Gi"}}}`:                    "",
		`{"spec":{"dataStore":{"quota":"1Ti"}}}`:                    "(maxQuota: 1Gi)",
		`{"spec":{"ttl":null}}`:                                     "without a ttl",
		`{"spec":{"deletionProtection":true}}`:                      "would hold off the end of a ttl",
		`{"metadata":{"annotations":{"berth.dev/paused":""}}}`:      "would hold off the end of a ttl",
		`{"metadata":{"annotations":{"berth.dev/paused":"false"}}}`: "",
		`{"metadata":{"labels":{"berth.dev/tenant-pool":"a"}}}`:     "only Berth sets",
		`{"metadata":{"labels":{"berth.dev/tenant-claim":"a"}}}`:    "only Berth sets",
		`{"metadata":{"finalizers":null}}`:                          "cannot remove Berth's finalizer",
	} {
		err := member.Patch(t.Context(), tenant.DeepCopy(), merge(patch), client.DryRunAll)
		if refused != "" {
			err = refusal(err, refused)
		}
		if err != nil {
			t.Errorf("%s: %v", patch, err)
		}
	}
	must(t, admin.Patch(t.Context(), tenant.DeepCopy(), merge(`{"spec":{"deletionProtection":true,"audit":null}}`), client.DryRunAll))

	t.Log("berth-edit lifts the limit on fields, and the rights beside the role go with its binding")
	bindUser(t, namespace, "member", "ClusterRole", "berth-edit")
	eventually(t, func() error {
		return member.Patch(t.Context(), tenant.DeepCopy(), merge(`{"spec":{"audit":null}}`), client.DryRunAll)
	})
	must(t, admin.Delete(t.Context(), &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.TeamRole}}))
	eventually(t, func() error { return refusal(read(own), "forbidden") })
}
