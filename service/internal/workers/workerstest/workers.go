package workerstest

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/tenantapi"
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

	nodes []tenantapi.Node
}

// Register gives a host the Ready Node that its kubelet would make.
func (w *Workers) Register(host *v1alpha1.Host) {
	claim := host.Status.Claim
	w.Drop(claim.NodeName)
	w.nodes = append(w.nodes, tenantapi.Node{Name: claim.NodeName, Version: claim.Version, Ready: true, Pooled: tenantapi.Pooled{
		PoolID: claim.NodeLabels[v1alpha1.PoolIDLabel], ClaimID: claim.ID, Settings: tenantapi.NodeSettings{Labels: claim.NodeLabels}.Digest(),
		Own: claim.NodeLabels[v1alpha1.NodeKindLabel] != "",
	}})
	slices.SortFunc(w.nodes, func(a, b tenantapi.Node) int { return cmp.Compare(a.Name, b.Name) })
}

// Node returns a Node to change, or nil.
func (w *Workers) Node(name string) *tenantapi.Node {
	if i := slices.IndexFunc(w.nodes, func(n tenantapi.Node) bool { return n.Name == name }); i >= 0 {
		return &w.nodes[i]
	}
	return nil
}

// Drop removes a Node.
func (w *Workers) Drop(name string) {
	w.nodes = slices.DeleteFunc(w.nodes, func(n tenantapi.Node) bool { return n.Name == name })
}

// Nodes implements tenantapi.Workers.
func (w *Workers) Nodes(types.NamespacedName) tenantapi.Nodes {
	if w.Down {
		return tenantapi.Nodes{Failure: "simulated outage"}
	}
	return tenantapi.Nodes{Known: true, Items: slices.Clone(w.nodes)}
}

// Notify implements tenantapi.Workers.
func (*Workers) Notify(func(types.NamespacedName)) {}

func (w *Workers) called(verb string, worker tenantapi.Worker) *tenantapi.Node {
	w.Calls = append(w.Calls, verb+" "+worker.NodeName)
	return cmp.Or(w.Node(worker.NodeName), &tenantapi.Node{})
}

// Invite implements tenantapi.Workers.
func (w *Workers) Invite(_ context.Context, worker tenantapi.Worker) (tenantapi.Invitation, error) {
	w.called("invite", worker)
	w.Tokens = w.Tokens.Union(sets.New(worker.ClaimID))
	return tenantapi.Invitation{CA: "ca", Token: "token"}, nil
}

// Uninvite implements tenantapi.Workers.
func (w *Workers) Uninvite(_ context.Context, worker tenantapi.Worker) error {
	w.called("uninvite", worker)
	w.Tokens.Delete(worker.ClaimID)
	return nil
}

// Settle implements tenantapi.Workers.
func (w *Workers) Settle(_ context.Context, worker tenantapi.Worker, settings tenantapi.NodeSettings) error {
	node := w.called("settle", worker)
	node.Cordoned, node.Settings = false, settings.Digest()
	return nil
}

// Drain implements tenantapi.Workers.
func (w *Workers) Drain(_ context.Context, worker tenantapi.Worker) error {
	w.called("drain", worker).Cordoned = true
	return w.Blocked
}

// Remove implements tenantapi.Workers.
func (w *Workers) Remove(_ context.Context, worker tenantapi.Worker) error {
	if w.called("remove", worker).ClaimID == worker.ClaimID {
		w.Drop(worker.NodeName)
	}
	return nil
}
