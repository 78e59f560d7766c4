// Package rotation replaces a tenant's CA, service account key and encryption key, in
// stages that each keep the one before working. It changes only the keyring: the
// next pass takes that to the pods, and a stage ends once all of them run with it.
package rotation

import (
	"berth.dev/berth/service/internal/jobs"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/requirement"
)

// Config is what the resource needs.
type Config struct {
	Keyrings keyring.Keyrings
	// Rewrites runs the rewriting of Secrets under a new key.
	Rewrites jobs.Jobs[struct{}]
}

// Resource is the rotation step of the chain.
type Resource struct {
	config Config
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	if err := requirement.Check(config); err != nil {
		return nil, err
	}
	return &Resource{config: config}, nil
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "rotation" }
