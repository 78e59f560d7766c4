// Package storechoice chooses the store for a tenant that is new, or is to move.
package storechoice

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// CacheDelay is far longer than the cache takes to show a status write.
const CacheDelay = 10 * time.Second

// countLifetime is how long a store's tenants, once listed, serve for further choices. Many new tenants then cost one list.
const countLifetime = 3 * time.Second

type counted struct {
	tenants sets.Set[string]
	at      time.Time
}

type placed struct {
	store string
	at    time.Time
}

type candidate struct {
	store     *v1alpha1.DataStore
	tenants   int
	forbidden []policyrules.Violation
}

// Chooser is shared by all that place tenants.
type Chooser struct {
	records tenantrecord.Records

	mutex sync.Mutex
	// recent holds the placements that the cache may not show yet, so that two tenants cannot both take a store's last place.
	recent map[string]placed
	counts map[string]counted
}

// New returns a chooser that counts tenants by their records.
func New(records tenantrecord.Records) *Chooser {
	return &Chooser{records: records, recent: map[string]placed{}, counts: map[string]counted{}}
}

// Choose returns the store that is named or, for "", the least used of stores, if that takes the tenant.
func (r *Chooser) Choose(ctx context.Context, cc *controllercontext.Context, named string, stores []v1alpha1.DataStore) (string, error) {
	stores = slices.DeleteFunc(slices.Clone(stores), func(s v1alpha1.DataStore) bool { return named != "" && s.Name != named })
	self := cc.Name().String()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	maps.DeleteFunc(r.recent, func(_ string, p placed) bool { return cc.Now.Sub(p.at) > CacheDelay })
	maps.DeleteFunc(r.counts, func(_ string, c counted) bool { return cc.Now.Sub(c.at) >= countLifetime })

	var candidates []candidate
	for i := range stores {
		tenants, err := r.others(ctx, &stores[i], self, cc.Now)
		if err != nil {
			return "", err
		}
		candidates = append(candidates, candidate{store: &stores[i], tenants: tenants, forbidden: cc.Policies.Store(stores[i].Name)})
	}
	store, err := choose(named, candidates)
	if err == nil {
		r.recent[self] = placed{store: store, at: cc.Now}
	} else if len(r.recent) > 0 {
		cc.RequeueAfter(CacheDelay)
	}
	return store, err
}

// others counts the tenants of a store beside self. A store with a limit is always listed anew.
func (r *Chooser) others(ctx context.Context, store *v1alpha1.DataStore, self string, now time.Time) (int, error) {
	last, known := r.counts[store.Name]
	if !known || store.Spec.MaxTenants > 0 {
		usage, err := r.records.Usage(ctx, store.Name)
		if err != nil {
			return 0, err
		}
		last = counted{usage.Live.Union(usage.Retained), now}
		r.counts[store.Name] = last
	}
	count := last.tenants.Len()
	if last.tenants.Has(self) {
		count--
	}
	for tenant, p := range r.recent {
		if p.store == store.Name && tenant != self && !last.tenants.Has(tenant) {
			count++
		}
	}
	return count, nil
}

// choose returns the least used candidate that takes a tenant. If a store is named, it is the only candidate.
func choose(named string, candidates []candidate) (string, error) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.tenants, b.tenants), cmp.Compare(a.store.Name, b.store.Name))
	})
	var unavailable error
	var refusals []string
	for _, c := range candidates {
		if why := c.refusal(); why != "" {
			refusals = append(refusals, "DataStore "+c.store.Name+" "+why)
		} else if err := etcd.Unavailable(c.store); err == nil {
			return c.store.Name, nil
		} else if unavailable == nil {
			unavailable = err
		}
	}
	switch {
	case unavailable != nil:
		return "", unavailable
	case named != "" && len(refusals) > 0:
		return "", validation.Refuse(storeField, "%s; name another, or leave the field out", refusals[0])
	case named != "":
		return "", validation.Refuse(storeField, "there is no DataStore %s; create it, name another, or leave the field out", named)
	case len(refusals) > 0:
		return "", chain.Waiting(v1alpha1.ReasonNoDataStore, "no store takes new tenants: %s; add a DataStore", strings.Join(refusals, ", "))
	default:
		return "", chain.Waiting(v1alpha1.ReasonNoDataStore, "there is no DataStore; create one")
	}
}

func (c candidate) refusal() string {
	if len(c.forbidden) > 0 {
		return "is not among the allowedDataStores of TenantPolicy " + c.forbidden[0].Policy
	}
	return etcd.Refusal(c.store, c.tenants)
}

var storeField = field.NewPath("spec", "dataStore", "name")
