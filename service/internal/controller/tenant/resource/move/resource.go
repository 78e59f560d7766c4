// Package move takes a tenant to the store that its spec names, or away from one that is being drained, while it serves.
//
// The tenant's record names the new store in MovingTo before anything is copied, and until the stores have said which has the data.
// So whoever finds that field set can finish the move, or call it off.
package move

import (
	"sync"

	"berth.dev/berth/service/internal/controller/tenant/storechoice"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records tenantrecord.Records
	Stores  etcd.Stores
	Chooser *storechoice.Chooser
	// The result of a job is why the tenant has stayed, or nil if it has moved.
	Jobs jobs.Jobs[error]
}

// Resource is the move step of the chain.
type Resource struct {
	config Config
	// failures maps a tenant's UID to the failure of its last try.
	failures sync.Map
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	// A record from the cache could begin a move that has been called off.
	config.Records = config.Records.Live()
	return &Resource{config: config}, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "move" }
