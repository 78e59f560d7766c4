//go:build e2e

package nodes_test

import (
	"testing"

	"berth.dev/berth/integration/internal/conformance"
	"berth.dev/berth/integration/internal/e2e"
)

func TestConformance(t *testing.T) {
	namespace, _ := team(t, "conformance")
	e2e.Create(t, namespace, "blue")
	e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: NodePool, metadata: {name: blue, namespace: %s},
  spec: {clusterName: blue, replicas: 2, pods: {resources: {limits: {memory: 4Gi}}}}}`, namespace)
	awaitPool(t, namespace, "blue", "Ready=True/Available")
	c := enter(t, namespace, "blue")
	c.AwaitCondition(t, "AddonsRunning=True/Available")
	c.AwaitCondition(t, "TunnelReady=True/Available")

	images, err := conformance.Images(t.Context())
	e2e.Must(t, err)
	for _, spec := range images {
		archive, err := spec.Archive(t.Context())
		e2e.Must(t, err)
		c.Berth(t, "load", archive)
	}
	conformance.Run(t, c.Cluster, `\[sig-(apps|network)\]`)
	e2e.Must(t, e2e.Same(0, e2e.Restarts(c.workerPods(t))))
}
