// Package rotation revokes a tenant's kubeconfigs, and replaces its keys in
// stages that each keep the one before working. It changes the keyring: the
// next pass takes that to the pods, and a stage ends once all of them run with it.
package rotation

import (
	"sync"

	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records tenantrecord.Records
	// Rewrites runs the rewriting of Secrets under a new key.
	Rewrites jobs.Jobs[struct{}]
}

// Resource is the rotation step of the chain.
type Resource struct {
	config Config
	// published holds, for each tenant, a digest of the CAs that its aggregated API servers were last left with.
	published sync.Map
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	return &Resource{config: config}, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "rotation" }
