// Package controllercontext holds the state of one pass over a TenantRestore.
package controllercontext

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/controller/restore/source"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// EraseTimeout is how long a restore that has ended waits for a store in which it has data to erase.
const EraseTimeout = time.Minute

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.TenantRestore]

	// Keyring and Tenant are nil where there is none. Filled by observe, past the cache.
	Record *tenantrecord.Record
	Tenant *v1alpha1.TenantCluster
	// Aside are the keyrings of the name whose data is kept. Filled by observe, past the cache.
	Aside []*tenantrecord.Record
	// Orphaned is true if the keyring is held by a TenantRestore that no longer exists. Filled by observe.
	Orphaned bool
	// Unreadable is true if a restore that is being deleted cannot tell whether there is a keyring. Filled by observe.
	Unreadable bool

	// Backup and Source are nil once there is nothing left to copy. Filled by verify.
	Backup *Backup
	Source source.Source
	// Planned is the keyring to store, with the hold in it. It is nil once the hold is taken. Filled by plan.
	Planned *tenantrecord.Record
	// Staged is true when the store has all of the backup. Filled by stage.
	Staged bool

	// Delayed is true for a pass that only waits for status.retryAt.
	Delayed bool
	// NeedsUser is true after Stall.
	NeedsUser bool
}

// Backup is what a reading of the whole backup found.
type Backup struct {
	archive.Header
	archive.Summary
}

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.TenantRestore]) *Context { return &Context{Pass: pass} }

// Name names the restore.
func (c *Context) Name() types.NamespacedName { return client.ObjectKeyFromObject(c.Object) }

// TenantName names its tenant.
func (c *Context) TenantName() types.NamespacedName { return key.Tenant(c.Object) }

// Hold returns the keyring's hold, whichever restore's it is, or nil.
func (c *Context) Hold() *restorehold.Hold {
	if c.Record == nil {
		return nil
	}
	return c.Record.Hold
}

// Held reports whether this restore holds the tenant.
func (c *Context) Held() bool { return c.Hold() != nil && c.Hold().UID == c.Object.UID }

// Switched reports whether this restore holds the tenant, and has made the restored data its own.
func (c *Context) Switched() bool { return c.Held() && c.Hold().Switched }

// Kept reports whether a keyring of Aside names a place.
func (c *Context) Kept(place v1alpha1.Placement) bool {
	return slices.ContainsFunc(c.Aside, func(record *tenantrecord.Record) bool { return record.Placement() == place })
}

// TenantLeaving reports whether the TenantCluster is being deleted.
func (c *Context) TenantLeaving() bool { return c.Tenant != nil && c.Tenant.DeletionTimestamp != nil }

// Enter stores the step before anything acts on it. If that changes the status, it ends the pass.
func (c *Context) Enter(ctx context.Context, step v1alpha1.RestoreStep) error {
	status := &c.Object.Status
	if status.Step != step {
		status.Step, status.Failures = step, 0
	}
	status.Phase, status.FinishedAt = v1alpha1.TaskRunning, nil
	return c.WriteStatus(ctx)
}

// Stall returns a wait that only the user can end. Unlike an invalid error, it does not fail the restore.
func (c *Context) Stall(reason, format string, args ...any) error {
	c.NeedsUser = true
	return chain.Waiting(reason, format, args...)
}

// Insist returns err, as one to retry, until EraseTimeout has passed since a time. Then it returns nil.
func (c *Context) Insist(since time.Time, err error) error {
	if err == nil || c.Now.Sub(since) >= EraseTimeout {
		return nil
	}
	return chain.Transient(chain.Classify(err).Reason, "%w", err)
}
