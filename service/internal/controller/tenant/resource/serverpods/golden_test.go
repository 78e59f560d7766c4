package serverpods

import (
	"net/netip"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

// storeAt is a simulated store with endpoints of the test's choice.
type storeAt struct {
	etcd.Store
	endpoints []string
}

func (s storeAt) Access() etcd.Access { return etcd.Access{Endpoints: s.endpoints} }

func TestGolden(t *testing.T) {
	for name, c := range map[string]struct {
		spec      v1alpha1.TenantClusterSpec
		endpoints []string
		previous  []string
		blocked   []netip.Prefix
	}{
		"minimal":  {spec: tt.Spec(), endpoints: []string{storekey.ClientURL(tt.StoreName, tt.BerthNamespace)}},
		"extended": {spec: tt.ExtendedSpec(), endpoints: []string{storekey.ClientURL(tt.StoreName, tt.BerthNamespace)}},
		"full": {
			spec:      tt.FullSpec(),
			endpoints: []string{"https://etcd.example.com:2379", "https://[2001:db8::e]:12379"},
			previous:  []string{"2001:db8::1"},
			blocked:   []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fc00::/7")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := tt.NewWorld(t)
			w.Tenant.Spec = c.spec
			w.Addressed()
			w.Tenant.Status.Endpoint.PreviousHosts = c.previous
			cc := w.Context()
			cc.Store = storeAt{w.Store, c.endpoints}
			r, err := New(Config{Objects: w.Objects, Namespace: tt.BerthNamespace, BlockedRanges: c.blocked})
			w.Must(err)

			testenv.Golden(t, name+"-deployment.yaml", rendering.deployment(cc))
			testenv.Golden(t, name+"-networkpolicy.yaml", r.networkPolicy(cc))
		})
	}
}

var rendering = &Resource{config: Config{Namespace: tt.BerthNamespace}}
