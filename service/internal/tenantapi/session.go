package tenantapi

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Access is how the operator reaches a tenant as its admin.
type Access struct {
	// Service is the host:port of the tenant's Service inside the management cluster.
	Service string
	// CA, Cert and Key are in PEM.
	CA, Cert, Key string
	// ServerCert is the API server's certificate. No kubelet is given one of its names.
	ServerCert string
}

// Tenants works inside tenants. No method waits for one: the work goes on in the
// background, and each method returns the latest of what is known.
type Tenants interface {
	// Connect starts to watch a tenant's Nodes, unless it does so already with the same access.
	Connect(tenant types.NamespacedName, access Access)
	// Follow has a connected tenant's store tell which objects change. That triggers the repair of built-in sets, and lets watches rest.
	Follow(tenant types.NamespacedName, data Data)
	// Disconnect stops all work in a tenant, and drops what is known of it.
	Disconnect(tenant types.NamespacedName)
	// Nodes returns a tenant's Nodes.
	Nodes(tenant types.NamespacedName) Nodes
	// Workload looks for a pod that a connected tenant's nodes run for its users, once for each round. It returns false until this round has an answer.
	Workload(tenant types.NamespacedName, round string) (Workload, bool)
	// Converge keeps a set applied in a connected tenant. It returns false until this content has an outcome.
	Converge(tenant types.NamespacedName, set Set) (Outcome, bool)
}

// Sessions implements [Tenants] with a connection to each tenant.
type Sessions struct {
	lifetime context.Context
	changed  []func(types.NamespacedName)

	mutex sync.Mutex
	open  map[types.NamespacedName]*session
}

// NewSessions returns sessions that call changed when there is news of a tenant, until ctx ends.
func NewSessions(ctx context.Context, changed ...func(types.NamespacedName)) *Sessions {
	return &Sessions{lifetime: ctx, changed: changed, open: map[types.NamespacedName]*session{}}
}

// Notify implements [Workers].
func (s *Sessions) Notify(changed func(types.NamespacedName)) { s.changed = append(s.changed, changed) }

func (s *Sessions) announce(tenant types.NamespacedName) {
	for _, changed := range s.changed {
		changed(tenant)
	}
}

type session struct {
	access     Access
	lifetime   context.Context
	stop       context.CancelFunc
	changed    func()
	dynamic    dynamic.Interface
	discovery  rest.Interface
	connection *connection
	listening  atomic.Bool

	// mutex guards the rest, and is never held across a request.
	mutex     sync.Mutex
	data      Data
	unfollow  context.CancelFunc
	nodes     Nodes
	kubelets  kubeletWork
	workload  workloadSearch
	balancers balancerWatch
	appliers  map[string]*applier
	triggers  []*trigger
	resources map[schema.GroupVersionKind]resourceType
	// marked holds, for each resource that is watched, the states of the objects with Berth's label.
	marked map[schema.GroupVersionResource]map[types.NamespacedName]string
}

// Connect implements [Tenants].
func (s *Sessions) Connect(tenant types.NamespacedName, access Access) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if current := s.open[tenant]; current != nil && current.access == access {
		return
	} else if current != nil {
		current.stop()
	}
	next := &session{
		access:     access,
		connection: &connection{access: access},
		changed:    func() { s.announce(tenant) },
		appliers:   map[string]*applier{},
		resources:  map[schema.GroupVersionKind]resourceType{},
		marked:     map[schema.GroupVersionResource]map[types.NamespacedName]string{},
	}
	next.lifetime, next.stop = context.WithCancel(s.lifetime)
	s.open[tenant] = next
	if err := next.dial(); err != nil {
		next.nodes.Failure = err.Error()
		return
	}
	go next.watchNodes()
}

// Disconnect implements [Tenants].
func (s *Sessions) Disconnect(tenant types.NamespacedName) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if current := s.open[tenant]; current != nil {
		current.stop()
		delete(s.open, tenant)
	}
}

func (s *Sessions) session(tenant types.NamespacedName) *session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.open[tenant]
}

func (s *session) dial() error {
	_, err := s.connection.open()
	if err != nil {
		return err
	}
	context.AfterFunc(s.lifetime, s.connection.closeIdle)
	// A redirect could send the operator to any address in the management cluster.
	httpClient := &http.Client{Transport: s.connection, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

	config := &rest.Config{Host: "https://" + s.access.Service, QPS: -1, WarningHandler: rest.NoWarnings{}}
	if s.dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return microerror.Mask(err)
	}
	kinds, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err == nil {
		s.discovery = kinds.RESTClient()
	}
	return microerror.Mask(err)
}

// sleep returns false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
