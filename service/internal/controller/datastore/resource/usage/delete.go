package usage

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
)

const (
	maxNamed = 5
	// forwardTimeout is how long tenants that have moved away get to find their new store by DNS.
	forwardTimeout = 2 * time.Minute
)

// EnsureDeleted holds a store whose deletion got past the admission policy, for as long as it has tenants.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	// The cache may not show a move that has just begun.
	usage, err := count(ctx, cc, r.config.Records.Live())
	if err != nil {
		return err
	}
	names := sets.List(usage.Live)
	for _, name := range sets.List(usage.Retained) {
		names = append(names, name+" (retained)")
	}
	if len(names) > 0 {
		cc.InUse = true
		cc.Report(chain.Invalid(v1alpha1.ReasonInUse, "the store serves on until its tenants (%d) are moved with berth drain, or erased with berth delete --purge: %s",
			len(names), strings.Join(names[:min(len(names), maxNamed)], ", ")))
	} else if r.config.Reports.Forwarded(cc.Object.Name) > 0 && cc.Now.Sub(cc.Object.DeletionTimestamp.Time) < forwardTimeout {
		cc.InUse = true
		cc.RequeueAfter(2 * time.Second)
		cc.Report(chain.Waiting(v1alpha1.ReasonTerminating, "waiting for the tenants that have moved away to connect to their new stores"))
	}
	return nil
}
