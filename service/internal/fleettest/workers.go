package fleettest

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/tenantclient"
)

// Workers is a simulated tenant.
type Workers struct {
	// Down keeps its Nodes from being known.
	Down bool
	// Blocked, if set, is what each drain returns.
	Blocked error
	// Calls lists each request as "verb node".
	Calls []string
	// Tokens are the claims that have one.
	Tokens sets.Set[string]

	nodes []tenantclient.Node
}

// Register gives a host the Ready Node that its kubelet would make.
func (w *Workers) Register(host *v1alpha1.Host) {
	claim := host.Status.Claim
	w.Drop(claim.NodeName)
	w.nodes = append(w.nodes, tenantclient.Node{Name: claim.NodeName, Version: claim.Version, Ready: true, Pooled: tenantclient.Pooled{
		PoolID: claim.NodeLabels[v1alpha1.PoolIDLabel], ClaimID: claim.ID, Settings: tenantclient.NodeSettings{Labels: claim.NodeLabels}.Digest(),
	}})
	slices.SortFunc(w.nodes, func(a, b tenantclient.Node) int { return cmp.Compare(a.Name, b.Name) })
}

// Node returns a Node to change, or nil.
func (w *Workers) Node(name string) *tenantclient.Node {
	if i := slices.IndexFunc(w.nodes, func(n tenantclient.Node) bool { return n.Name == name }); i >= 0 {
		return &w.nodes[i]
	}
	return nil
}

// Drop removes a Node.
func (w *Workers) Drop(name string) {
	w.nodes = slices.DeleteFunc(w.nodes, func(n tenantclient.Node) bool { return n.Name == name })
}

// Nodes implements tenantclient.Workers.
func (w *Workers) Nodes(types.NamespacedName) tenantclient.Nodes {
	if w.Down {
		return tenantclient.Nodes{Failure: "simulated outage"}
	}
	return tenantclient.Nodes{Known: true, Items: slices.Clone(w.nodes)}
}

// Notify implements tenantclient.Workers.
func (*Workers) Notify(func(types.NamespacedName)) {}

func (w *Workers) called(verb string, worker tenantclient.Worker) *tenantclient.Node {
	w.Calls = append(w.Calls, verb+" "+worker.NodeName)
	return cmp.Or(w.Node(worker.NodeName), &tenantclient.Node{})
}

// Invite implements tenantclient.Workers.
func (w *Workers) Invite(_ context.Context, worker tenantclient.Worker) (tenantclient.Invitation, error) {
	w.called("invite", worker)
	w.Tokens = w.Tokens.Union(sets.New(worker.ClaimID))
	return tenantclient.Invitation{CA: "ca", Token: "token"}, nil
}

// Uninvite implements tenantclient.Workers.
func (w *Workers) Uninvite(_ context.Context, worker tenantclient.Worker) error {
	w.called("uninvite", worker)
	w.Tokens.Delete(worker.ClaimID)
	return nil
}

// Settle implements tenantclient.Workers.
func (w *Workers) Settle(_ context.Context, worker tenantclient.Worker, settings tenantclient.NodeSettings) error {
	node := w.called("settle", worker)
	node.Cordoned, node.Settings = false, settings.Digest()
	return nil
}

// Drain implements tenantclient.Workers.
func (w *Workers) Drain(_ context.Context, worker tenantclient.Worker) error {
	w.called("drain", worker).Cordoned = true
	return w.Blocked
}

// Remove implements tenantclient.Workers.
func (w *Workers) Remove(_ context.Context, worker tenantclient.Worker) error {
	if w.called("remove", worker).ClaimID == worker.ClaimID {
		w.Drop(worker.NodeName)
	}
	return nil
}
