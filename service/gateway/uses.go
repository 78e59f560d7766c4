package gateway

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/tenantstate"
)

const (
	maxReportInterval = 3 * time.Minute
	// checkInterval lies between two looks for reports that are due, and so between two tries of one.
	checkInterval = 500 * time.Millisecond
	reportTimeout = 5 * time.Second
	maxReports    = 16
)

// uses tells the operator when clients last used each tenant that may sleep. That one time both keeps a tenant awake and wakes it.
type uses struct {
	directory *directory
	write     func(ctx context.Context, r *route, used time.Time) error
	// begun has a value when a tenant has got its only connection, and so may have to be woken.
	begun chan struct{}

	mutex   sync.Mutex
	tenants map[string]*use
}

type use struct {
	open int
	// ended is when the last connection did. reported is the last time that this replica wrote, which the directory may not show yet.
	ended, reported time.Time
}

func newUses(d *directory, write func(context.Context, *route, time.Time) error) *uses {
	return &uses{directory: d, write: write, begun: make(chan struct{}, 1), tenants: map[string]*use{}}
}

// begin counts a tenant as used until end is called.
func (u *uses) begin(tenant string) (end func()) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	own := u.tenants[tenant]
	if own == nil {
		own = &use{}
		u.tenants[tenant] = own
	}
	if own.open++; own.open == 1 {
		select {
		case u.begun <- struct{}{}:
		default:
		}
	}
	return func() {
		u.mutex.Lock()
		defer u.mutex.Unlock()
		own.open, own.ended = own.open-1, time.Now()
	}
}

// unreported returns the use that the operator has yet to hear of, or zero, and whether it is time to tell.
func (u use) unreported(r *route, now time.Time) (used time.Time, due bool) {
	if r == nil || r.reportEvery == 0 {
		return time.Time{}, false
	}
	var since time.Time
	if r.sleep.Since != nil {
		since = r.sleep.Since.Time
	}
	if used = u.ended.UTC().Truncate(time.Second); u.open > 0 {
		used = tenantstate.WakingTime(now, r.sleep)
	}
	known := r.lastUsed
	if u.reported.After(known) {
		known = u.reported
	}
	if !used.After(known) || !used.After(since) {
		return time.Time{}, false
	}
	return used, !known.After(since) || now.Sub(known) >= r.reportEvery
}

func (u *uses) run(ctx context.Context) {
	for ticks := time.Tick(checkInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-u.begun:
		}
		var group errgroup.Group
		group.SetLimit(maxReports)
		for _, report := range u.due(ctx, time.Now()) {
			group.Go(report)
		}
		if err := group.Wait(); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Info("cannot report the use of a tenant", "cause", err.Error())
			<-ticks
		}
	}
}

// due returns the writes to make, and forgets the tenants that have nothing left to report.
func (u *uses) due(ctx context.Context, now time.Time) (reports []func() error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for tenant, own := range u.tenants {
		r := u.directory.route(tenant)
		if used, due := own.unreported(r, now); used.IsZero() && own.open == 0 {
			delete(u.tenants, tenant)
		} else if due {
			reports = append(reports, func() error { return u.report(ctx, r, own, used) })
		}
	}
	return reports
}

func (u *uses) report(ctx context.Context, r *route, own *use, used time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	if err := u.write(ctx, r, used); err != nil {
		return err
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	own.reported = used
	return nil
}
