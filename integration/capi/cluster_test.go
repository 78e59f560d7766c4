//go:build e2e

package capi_test

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
)

func TestCluster(t *testing.T) {
	s := newSite(t, "capi")
	s.generate(t, older)
	plane := &controlplanev1.BerthControlPlane{ObjectMeta: e2e.Named(s.Namespace, "blue-control-plane")}
	workers := &clusterv1.MachineDeployment{ObjectMeta: e2e.Named(s.Namespace, "blue-workers")}

	t.Log("without hosts the control plane serves, and the cluster is not Created")
	s.tenant.AwaitCondition(t, "Reconciling=True/WaitingForPools", "MachineDeployment blue-workers has 0 of 2")
	s.machines(t, 2, "Stalled=True/NoMatchingHosts", "berth host add")
	s.Enrol(t, "a1", "b1")
	c := s.expectAvailable(t, older)

	t.Log("clusterctl gives a kubeconfig that works, and describes the cluster")
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(clusterctl(t, "get", "kubeconfig", "blue", "-n", s.Namespace)))
	e2e.Must(t, err)
	e2e.Must(t, e2e.Write(t, config, "proof", "written"))
	described := clusterctl(t, "describe", "cluster", "blue", "-n", s.Namespace, "--echo")
	t.Log("\n" + described)
	e2e.Must(t, e2e.Mentions(described, "BerthControlPlane capi/blue-control-plane", "BerthCluster capi/blue-hosts", "MachineDeployment capi/blue-workers", "2/2"))
	_, err = e2e.Run(t, "berth", "upgrade", "blue", "-n", s.Namespace, "--version", newest)
	e2e.Must(t, e2e.Refused(err, "BerthControlPlane", "blue-control-plane"))

	expectPause(t, s, plane, workers)

	t.Log("the control plane's upgrade leaves Updating open until the MachineDeployment follows")
	s.tenant.AwaitCondition(t, "Reconciling=False/WaitingForNodes", "blue-workers-")
	await(t, plane, "RollingOut=False/NotRollingOut")
	e2e.Must(t, e2e.Same([]clusterv1.StatusVersion{{Version: newest, Replicas: 1}}, plane.Status.Versions))
	e2e.Patch(t, workers, `{"spec": {"template": {"spec": {"version": %q}}}}`, newest)
	s.tenant.AwaitCondition(t, "Reconciling=True/WaitingForPools", "MachineDeployment blue-workers has yet to replace")
	s.tenant.AwaitSettled(t)
	e2e.Must(t, errors.Join(
		e2e.Same([]string{"Updated " + newest, "Updating " + newest, "Created " + older, "Creating " + older}, s.tenant.History()),
		e2e.Same(&v1alpha1.NodesStatus{Total: 2, Ready: 2, Versions: []string{newest}}, s.tenant.Status.Nodes),
		e2e.Holds(t, config, "proof", "written"),
	))

	expectDrain(t, s, c, workers)
	s.expectNothingLeft(t, "cluster-api")
}

// expectPause asks for the upgrade while the Cluster is paused, and then unpauses it.
func expectPause(t *testing.T, s *site, plane *controlplanev1.BerthControlPlane, workers *clusterv1.MachineDeployment) {
	t.Log("a paused Cluster changes nothing")
	e2e.Patch(t, s.cluster, `{"spec": {"paused": true}}`)
	s.machines(t, 2, "Paused=True/Paused", "Cluster blue")
	s.tenant.AwaitCondition(t, "Paused=True/OwnerPaused", "Cluster blue")
	await(t, &infrav1.BerthCluster{ObjectMeta: e2e.Named(s.Namespace, "blue-hosts")}, "Paused=True/Paused")
	await(t, workers, "Paused=True/Paused")
	state := func() string {
		return e2e.Kubectl(t, "get", "tenantclusters,berthmachines,berthclusters,hosts,deployments,secrets", "-n", s.Namespace,
			"-o", `jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.resourceVersion}{"\n"}{end}`)
	}
	ca := &corev1.Secret{ObjectMeta: e2e.Named(s.Namespace, "blue-ca")}
	await(t, plane, "Paused=True/Paused")
	e2e.Must(t, e2e.Management.Delete(t.Context(), ca))
	before := state()
	e2e.Patch(t, plane, `{"spec": {"version": %q}}`, newest)
	e2e.Eventually(t, "a pass over the new spec", func() error {
		return e2e.Same(plane.Generation, meta.FindStatusCondition(e2e.Get(t, plane).Status.Conditions, v1alpha1.ConditionPaused).ObservedGeneration)
	})
	e2e.Must(t, e2e.Same(before, state()))

	e2e.Patch(t, s.cluster, `{"spec": {"paused": false}}`)
	s.tenant.AwaitPhase(t, v1alpha1.TenantUpdating, "Paused=False/NotPaused")
	e2e.Must(t, e2e.Same(clusterv1.ClusterSecretType, e2e.Get(t, ca).Type))
}

func expectDrain(t *testing.T, s *site, c *e2e.Cluster, workers *clusterv1.MachineDeployment) {
	t.Log("scaling down drains the node, within the workload's budget, and frees its host")
	going := s.machines(t, 2, "Ready=True/Available")[0]
	c.Apply(t, `
apiVersion: v1
kind: Pod
metadata: {name: guarded, labels: {app: guarded}}
spec: {nodeName: %s, terminationGracePeriodSeconds: 1, containers: [{name: sleep, image: %q}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: guarded}
spec: {minAvailable: 1, selector: {matchLabels: {app: guarded}}}
`, going.Name, sandbox.PauseImage)
	c.Kubectl(t, "wait", "pod/guarded", "--for=condition=Ready", "--timeout=2m")
	machine := &clusterv1.Machine{ObjectMeta: e2e.Named(s.Namespace, going.Name)}
	e2e.Patch(t, machine, `{"metadata": {"annotations": {%q: ""}}}`, clusterv1.DeleteMachineAnnotation)
	e2e.Kubectl(t, "scale", "machinedeployment", workers.Name, "-n", s.Namespace, "--replicas=1")
	await(t, machine, "Deleting=True/DrainingNode", "default/guarded")
	s.AwaitHost(t, going.Status.HostName, v1alpha1.HostJoined, "Ready=True/Joined")
	c.Kubectl(t, "delete", "pdb/guarded")
	s.AwaitHost(t, going.Status.HostName, v1alpha1.HostReserved, "Ready=True/Reserved")
	e2e.AwaitGone(t, machine)
	e2e.Must(t, e2e.Same("", c.Kubectl(t, "get", "pod/guarded", "node/"+going.Name, "--ignore-not-found", "-o", "name")))

	t.Log("data that the agent cannot run takes no host, and neither does a Machine of another failure domain")
	staying := s.machines(t, 1, "Ready=True/Available")[0]
	_, err := e2e.Sandbox.Kubectl(t.Context(), fmt.Sprintf(lonelyMachine, "users", going.Status.FailureDomain, "{users: [{name: admin}]}")+"---"+
		fmt.Sprintf(lonelyMachine, "elsewhere", staying.Status.FailureDomain, "{format: cloud-config}"), "create", "-n", s.Namespace, "--filename=-")
	e2e.Must(t, err)
	s.machines(t, 1, "Stalled=True/UnsupportedBootstrapData", `the key "users"`)
	s.machines(t, 1, "Stalled=True/InsufficientHosts", "claimed by BerthMachine "+staying.Name)
	s.AwaitHost(t, going.Status.HostName, v1alpha1.HostReserved, "Ready=True/Reserved")
}

const lonelyMachine = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {name: %[1]s}
spec:
  clusterName: blue
  version: ` + newest + `
  failureDomain: %[2]s
  bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: %[1]s}}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: BerthMachine, name: %[1]s}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: BerthMachine, metadata: {name: %[1]s}}
---
{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfig, metadata: {name: %[1]s}, spec: %[3]s}
`
