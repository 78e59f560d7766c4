package tenanttest

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

// Tenants is a simulated tenantapi.Tenants. It makes no request, and by default applies every set at once.
type Tenants struct {
	// Items are the Nodes of any connected tenant, unless there is a Failure to list them.
	Items   []tenantapi.Node
	Failure string
	// Kubelets is the state of those Nodes' credentials.
	Kubelets tenantapi.Kubelets
	// Running is what a search for a workload finds.
	Running tenantapi.Workload
	// Outcomes are by the name of the set.
	Outcomes map[string]tenantapi.Outcome
	// Pending withholds the Nodes and the outcomes.
	Pending bool

	// Sessions has the access of each connected tenant.
	Sessions map[types.NamespacedName]tenantapi.Access
	// Followed is the prefix whose changes were last asked for.
	Followed string
	// Sets has what was last handed over for a connected tenant, by name.
	Sets map[string]tenantapi.Set

	t testing.TB
}

func newTenants(t testing.TB) *Tenants {
	return &Tenants{
		t:        t,
		Outcomes: map[string]tenantapi.Outcome{},
		Sessions: map[types.NamespacedName]tenantapi.Access{},
		Sets:     map[string]tenantapi.Set{},
	}
}

// Connect implements tenantapi.Tenants.
func (s *Tenants) Connect(tenant types.NamespacedName, access tenantapi.Access) {
	s.Sessions[tenant] = access
}

// Follow implements tenantapi.Tenants.
func (s *Tenants) Follow(_ types.NamespacedName, data tenantapi.Data) { s.Followed = data.Prefix }

// Disconnect implements tenantapi.Tenants.
func (s *Tenants) Disconnect(tenant types.NamespacedName) { delete(s.Sessions, tenant) }

// Nodes implements tenantapi.Tenants.
func (s *Tenants) Nodes(tenant types.NamespacedName) tenantapi.Nodes {
	if _, open := s.Sessions[tenant]; !open || s.Pending {
		return tenantapi.Nodes{}
	} else if s.Failure != "" {
		return tenantapi.Nodes{Failure: s.Failure}
	}
	return tenantapi.Nodes{Known: true, Kubelets: s.Kubelets, Items: slices.Clone(s.Items)}
}

// Workload implements tenantapi.Tenants.
func (s *Tenants) Workload(tenant types.NamespacedName, _ string) (tenantapi.Workload, bool) {
	_, open := s.Sessions[tenant]
	return s.Running, open && !s.Pending
}

// Converge implements tenantapi.Tenants.
func (s *Tenants) Converge(tenant types.NamespacedName, set tenantapi.Set) (tenantapi.Outcome, bool) {
	if _, open := s.Sessions[tenant]; !open {
		return tenantapi.Outcome{}, false
	}
	for _, before := range s.Sets[set.Name].Objects {
		for _, now := range set.Objects {
			if now.Identity() == before.Identity() && now.Pin.Inputs.Agree(before.Pin.Inputs) {
				testenv.Equal(s.t, now.String()+" would be kept, though it has changed; its pin lacks an input", before.Object, now.Object)
			}
		}
	}
	if s.Sets[set.Name] = set; s.Pending {
		return tenantapi.Outcome{}, false
	}
	return s.Outcomes[set.Name], true
}

// Run gives the tenant just one ready Node for each version, named node-a, node-b and so on.
func (s *Tenants) Run(versions ...string) {
	s.Items = nil
	for i, version := range versions {
		s.Items = append(s.Items, tenantapi.Node{Name: "node-" + string(rune('a'+i)), Version: version, Ready: true})
	}
}

// Contents returns the content of each object of a set, for a golden file.
func (s *Tenants) Contents(set string) (contents []map[string]any) {
	for _, object := range s.Sets[set].Objects {
		contents = append(contents, object.Object)
	}
	return contents
}
