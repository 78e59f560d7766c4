package claims_test

import (
	"context"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/claims"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestAStaleCacheHidesNoClaim(t *testing.T) {
	for name, lost := range map[string]bool{"a write that succeeds": false, "a write whose answer is lost": true} {
		t.Run(name, func(t *testing.T) {
			w := ft.NewWorld(t)
			w.Free("a1")
			w.Start()
			stale := w.Stored()
			cache := interceptor.NewClient(w.Objects.Client.(client.WithWatch), interceptor.Funcs{
				List: func(_ context.Context, _ client.WithWatch, list client.ObjectList, _ ...client.ListOption) error {
					list.(*v1alpha1.HostList).Items = slices.Clone(stale)
					return nil
				},
			})
			c, claim := claims.New(owned.Objects{Client: cache, Live: w.Objects.Live}), &v1alpha1.HostClaim{ID: "new"}
			if w.Lost = lost; lost {
				w.Failing = 1
			}
			testenv.Equal(t, "failed", lost, c.Set(t.Context(), stale[0].DeepCopy(), claim) != nil)
			for range 2 {
				hosts, err := c.Hosts(t.Context(), ft.Namespace)
				w.Must(err)
				testenv.Equal(t, "claim", claim, hosts[0].Status.Claim)
			}
			stale, w.Calls, w.Failing = w.Stored(), nil, 0
			_, err := c.Hosts(t.Context(), ft.Namespace)
			w.Must(err)
			testenv.Equal(t, "live reads once the cache has caught up", nil, w.Calls)
		})
	}
}

func TestAReleaseLeavesTheRecordOfWhoHadTheHost(t *testing.T) {
	w := ft.NewWorld(t)
	w.Member(v1alpha1.ClaimResetting, "a1").Status.Claim.TenantID = "id"
	w.Start()
	w.Must(w.Claims.Set(t.Context(), &w.Stored()[0], nil))
	status := w.Stored()[0].Status
	testenv.Equal(t, "the last tenant", &v1alpha1.LastTenant{Name: "blue", ID: "id", ClaimID: "claim-a1"}, status.LastTenant)
	testenv.Equal(t, "the credential", v1alpha1.HostCredential{Exposed: true}, status.Credential)
}
