//go:build e2e

// Package management_test runs Berth on a management cluster that has three nodes and both IP families, and enforces NetworkPolicy.
package management_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestMain(m *testing.M) {
	e2e.Suite{Options: []sandbox.Option{sandbox.DualStack}, Values: []string{"dataStore.replicas=3"}, Prepare: addNodes}.Main(m)
}

var further = []string{"node-2", "node-3"}

func addNodes(ctx context.Context, box *sandbox.Sandbox) error {
	// Kubernetes' own default is 50 seconds.
	if err := errors.Join(sandbox.PrepareNodes(ctx), box.NoticeLostNodes(ctx, 50*time.Second)); err != nil {
		return err
	}
	return startNodes(ctx, box)
}

// startNodes boots the nodes that do not run.
func startNodes(ctx context.Context, box *sandbox.Sandbox) error {
	nodes := []*sandbox.Host{box.Management()}
	for _, name := range further {
		node, err := box.Node(ctx, name)
		if err != nil {
			return err
		}
		nodes = append(nodes, node)
	}
	return box.ConnectNodes(ctx, nodes...)
}

func find(box *sandbox.Sandbox, name string) (*sandbox.Host, error) {
	hosts, err := box.Hosts()
	if at := slices.IndexFunc(hosts, func(h *sandbox.Host) bool { return h.Name == name }); at >= 0 {
		return hosts[at], nil
	}
	return nil, err
}

// on pins a tenant to a node.
func on(node string) func(*v1alpha1.TenantClusterSpec) {
	return func(s *v1alpha1.TenantClusterSpec) {
		s.ControlPlane.NodeSelector = map[string]string{corev1.LabelHostname: node}
	}
}

// throughFirstNode keeps a tenant's address clear of the nodes that tests take away.
func throughFirstNode(s *v1alpha1.TenantClusterSpec) { s.Endpoint.Host = e2e.Sandbox.Management().IP }

func members(t *testing.T) []corev1.Pod {
	store := e2e.AwaitStore(t, "default", "Ready=True/Available")
	return e2e.Pods(t, e2e.System, e2e.Members(store))
}

func allNodes() []string { return append([]string{e2e.Sandbox.Management().Name}, further...) }

func node(t *testing.T, name string) *sandbox.Host {
	host, err := find(e2e.Sandbox, name)
	e2e.Must(t, err)
	return host
}

func shell(t *testing.T, on, script, argument string) {
	_, err := node(t, on).Run(t.Context(), "sh", "-ec", script, "sh", argument)
	e2e.Must(t, err)
}
