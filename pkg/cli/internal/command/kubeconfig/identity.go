package kubeconfig

import (
	"errors"
	"fmt"
	"time"

	"berth.dev/berth/pkg/cli/internal/usage"
)

const (
	defaultTTL = 8 * time.Hour
	// shortestTTL is the least that Kubernetes lets a request ask for.
	shortestTTL = 10 * time.Minute
	// longestTTL is short because a client certificate can be revoked only together with all others.
	longestTTL = 30 * 24 * time.Hour
)

// identity is whom a credential is for, and for how long. Without a user it is the admin's.
type identity struct {
	user   string
	groups []string
	ttl    time.Duration
}

// checked returns the identity with its names trimmed.
func (i identity) checked(given func(flag string) bool) (identity, error) {
	// An empty --user, as from an unset variable, must not fall back on the admin.
	if !given("user") {
		if given("group") || given("ttl") {
			return i, errors.New("--group and --ttl need --user; without it, the kubeconfig is the admin's")
		}
		return i, nil
	}
	if i.ttl < shortestTTL || i.ttl > longestTTL {
		return i, fmt.Errorf("--ttl must be from 10m to 720h (30 days), not %s", i.ttl)
	}
	user, groups, err := usage.Identity(i.user, i.groups)
	return identity{user: user, groups: groups, ttl: i.ttl}, err
}
