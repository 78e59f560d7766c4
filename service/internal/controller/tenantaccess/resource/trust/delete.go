package trust

import (
	"context"
	"slices"
	"strings"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/credentials/accesskey"
)

// silenceTimeout is how long a pod that does not answer holds a deletion. By then its files have been refreshed several times.
const silenceTimeout = 15 * time.Second

// EnsureDeleted keeps the TenantAccess for as long as any API server accepts a credential of it.
func (r *Resource) EnsureDeleted(_ context.Context, cc *controllercontext.Context) error {
	since := cc.Object.DeletionTimestamp.Time
	if len(cc.Pods) == 0 || !cc.Now.Before(accesskey.End(cc.Object)) {
		return nil
	}
	servers, prefix, patient := serversOf(cc, cc.Pods), accesskey.CAPrefix(cc.Object), cc.Now.Before(since.Add(silenceTimeout))
	checks := 0
	return r.await(cc, "revoke", since, func(ctx context.Context) error {
		// A file with the credential may still be on its way to a pod, so only an answer after a refresh counts.
		if checks++; checks <= 2*triesBeforeRefresh {
			return errStaleFile
		}
		for _, server := range servers {
			names, err := r.config.Servers.ClientCAs(ctx, server)
			if err != nil && patient || slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
				return chain.Waiting(v1alpha1.ReasonTerminating, "waiting for the API servers to refuse the credential: %w", errStaleFile)
			}
		}
		return nil
	})
}
