//go:build e2e

package fleet_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// createPolicy makes one for a namespace, of its name.
func createPolicy(t *testing.T, namespace, fields string) *v1alpha1.TenantPolicy {
	t.Helper()
	policy := &v1alpha1.TenantPolicy{ObjectMeta: e2e.Named("", namespace)}
	e2e.Must(t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &policy.Spec))
	policy.Spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}
	e2e.Must(t, e2e.Management.Create(t.Context(), policy))
	e2e.Kubectl(t, "wait", "--for=condition=Ready", "tenantpolicy/"+namespace)
	return policy
}

func TestPolicy(t *testing.T) {
	namespace := e2e.Namespace(t, "capped")
	policy := createPolicy(t, namespace, "maxTenants: 1, allowExtraArgs: false, allowedBackupHosts: [s3.example.com], quota: {hard: {requests.memory: 8Gi}}")
	quota := func() string {
		return e2e.Kubectl(t, "get", "resourcequotas", "-n", namespace, "-o", `jsonpath={..status.hard.requests\.memory}`)
	}
	e2e.Eventually(t, "the quotas", func() error {
		counted := e2e.Kubectl(t, "get", "resourcequotas", "-n", namespace, "-o", `jsonpath={..status.used.count/tenantclusters\.berth\.dev}`)
		return errors.Join(e2e.Same("8Gi", quota()), e2e.Same("0", counted))
	})

	t.Log("of two tenants that race for the last place, one gets it")
	racers := []*e2e.Tenant{e2e.Follow(t, namespace, "one"), e2e.Follow(t, namespace, "two")}
	apply := func(racer *e2e.Tenant, options ...client.CreateOption) error {
		return e2e.Management.Create(t.Context(), &v1alpha1.TenantCluster{ObjectMeta: racer.ObjectMeta, Spec: v1alpha1.TenantClusterSpec{Version: newest}},
			options...)
	}
	errs := make([]error, len(racers))
	var group sync.WaitGroup
	for i, racer := range racers {
		group.Go(func() { errs[i] = apply(racer) })
	}
	group.Wait()
	if errs[0] != nil {
		slices.Reverse(racers)
		slices.Reverse(errs)
	}
	winner, loser := racers[0], racers[1]
	e2e.Must(t, errors.Join(errs[0], e2e.Refused(errs[1], "berth-capped-max-tenants"), e2e.Refused(apply(loser, client.DryRunAll), "berth-capped-max-tenants")))
	winner.AwaitSettled(t)

	t.Log("a tighter policy leaves a running tenant serving, and it says so; an edit that breaks a rule is refused")
	pod := winner.Pods(t)[0].UID
	e2e.Patch(t, policy, `{"spec": {"allowedEndpointTypes": ["ClusterIP"], "maxTTL": "1s"}}`)
	winner.AwaitPhase(t, v1alpha1.TenantReady, "WithinPolicy=False/PolicyViolated", "allowedEndpointTypes", "maxTTL")
	const flag = `{"spec": {"controlPlane": {"apiServer": {"extraArgs": [{"name": "event-ttl", "value": "2h"}]}}}}`
	edit := func(args ...string) error {
		_, err := e2e.Run(t, "kubectl", append([]string{"patch", "tc", winner.Name, "-n", namespace, "--type=merge", "-p", flag}, args...)...)
		return err
	}
	// The API server takes up to 30 seconds to find the kind of a policy.
	e2e.Eventually(t, "the refusal", func() error {
		return e2e.Refused(edit("--dry-run=server"), "TenantPolicy capped", "--event-ttl", "allowExtraArgs")
	})
	backup := &v1alpha1.TenantBackup{ObjectMeta: e2e.Named(namespace, "elsewhere"), Spec: v1alpha1.TenantBackupSpec{
		ClusterName: winner.Name, Destination: new(e2e.StartS3(t).Destination(t, namespace)),
	}}
	e2e.Must(t, e2e.Refused(e2e.Management.Create(t.Context(), backup.DeepCopy()), "allowedBackupHosts"))

	t.Log("what gets past the API server, as the operator's own writes do, is not taken up")
	const operator = "--as=system:serviceaccount:" + e2e.System + ":berth"
	e2e.Must(t, edit(operator))
	winner.AwaitCondition(t, "Stalled=True/ValidationFailed", "--event-ttl", "allowExtraArgs", "last valid spec")
	e2e.Must(t, errors.Join(e2e.Same(pod, winner.Pods(t)[0].UID), e2e.Write(t, winner.Config(t), "proof", "written")))
	backup.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("TenantBackup"))
	text, err := yaml.Marshal(backup)
	e2e.Must(t, err)
	_, err = e2e.Sandbox.Kubectl(t.Context(), string(text), "create", "--filename=-", operator)
	e2e.Must(t, err)
	e2e.Eventually(t, "the refusal", func() error {
		return e2e.HasCondition(e2e.Get(t, backup).Status.Conditions, "Ready=False/PolicyViolated", "allowedBackupHosts")
	})

	t.Log("the place goes to the other when it is free, and the quotas go with the policy")
	e2e.Patch(t, policy, `{"spec": {"allowedEndpointTypes": null, "maxTTL": null}}`)
	winner.Delete(t)
	e2e.Eventually(t, "the place", func() error { return apply(loser) })
	loser.AwaitPhase(t, v1alpha1.TenantProvisioning, "WithinPolicy=True/Available")
	e2e.Kubectl(t, "delete", "tenantpolicy", policy.Name)
	e2e.Must(t, e2e.Same("", e2e.Kubectl(t, "get", "resourcequotas", "-n", namespace, "-o", "name")))
	loser.Delete(t)
}
