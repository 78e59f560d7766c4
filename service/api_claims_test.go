//go:build apiserver

package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantclaim"
	"berth.dev/berth/service/internal/controller/tenantpool"
	"berth.dev/berth/service/internal/kube/owned"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// runUntilKilled runs the controllers of pools and claims with the operator's rights. It simulates a kill: the last of some writes
// is made but not answered, and no request follows it. They also stop when ctx ends.
func runUntilKilled(ctx context.Context, writes int32) error {
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	var made atomic.Int32
	config := rest.CopyConfig(adminConfig)
	config.Impersonate.UserName = operatorUser
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			response, err := next.RoundTrip(request)
			if err == nil && request.Method != http.MethodGet && made.Add(1) == writes {
				kill()
				return nil, errors.Join(errors.New("killed"), response.Body.Close())
			}
			return response, err
		})
	})
	scheme, err := owned.Scheme()
	if err != nil {
		return err
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}, Controller: ctrlconfig.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	objects := owned.Objects{Client: mgr.GetClient(), Live: mgr.GetAPIReader()}
	err = errors.Join(tenantpool.Setup(mgr, tenantpool.Config{Objects: objects}), tenantclaim.Setup(mgr, tenantclaim.Config{Objects: objects}))
	if err == nil {
		err = mgr.Start(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// standIns take the place of the tenants' controller: they call each new tenant Ready. They also note every claim that a tenant is ever given to.
type standIns struct {
	mutex  sync.Mutex
	claims map[string]sets.Set[string]
	// live is the number of tenants, and most its highest value.
	live, most int
}

func (s *standIns) follow(ctx context.Context, changes watch.Interface, template *v1alpha1.TenantTemplate) {
	for change := range changes.ResultChan() {
		tenant, ok := change.Object.(*v1alpha1.TenantCluster)
		if !ok {
			continue
		}
		s.mutex.Lock()
		switch change.Type {
		case watch.Added:
			s.claims[tenant.Name], s.live = sets.New[string](), s.live+1
		case watch.Deleted:
			s.live--
		default:
		}
		if s.most = max(s.most, s.live); !tenantstate.Unclaimed(tenant) {
			s.claims[tenant.Name].Insert(tenant.Labels[v1alpha1.TenantClaimLabel])
		}
		s.mutex.Unlock()
		if change.Type == watch.Added {
			// One that this fails for is not handed out, which the test then finds.
			_ = admin.Status().Patch(ctx, tenant, merge(fmt.Sprintf(`{"status": {"phase": "Ready", "kubeconfigSecretName": "simulated",
				"template": {"name": %q, "revision": %q, "spec": {}},
				"conditions": [{"type": "Ready", "status": "True", "reason": "Simulated", "message": "", "lastTransitionTime": %q}]}}`,
				template.Name, tenantstate.Revision(template), time.Now().UTC().Format(time.RFC3339))))
		}
	}
}

func TestAPIFiftyClaimsRaceWhileTheOperatorIsKilled(t *testing.T) {
	const count, size, maxSize = 50, 5, 52
	namespace, template := newNamespace(t), &v1alpha1.TenantTemplate{ObjectMeta: metav1.ObjectMeta{Name: "raced"}}
	create(t, "TenantTemplate", "", template.Name, "tenant: {"+version+"}")
	must(t, reload(t, template))
	create(t, "TenantPool", namespace, "ci", fmt.Sprintf("templateName: raced, size: %d, maxSize: %d", size, maxSize))

	watcher, err := client.NewWithWatch(adminConfig, client.Options{Scheme: admin.Scheme()})
	must(t, err)
	changes, err := watcher.Watch(t.Context(), &v1alpha1.TenantClusterList{}, client.InNamespace(namespace))
	must(t, err)
	var group sync.WaitGroup
	var kills atomic.Int32
	seen := &standIns{claims: map[string]sets.Set[string]{}}
	ctx, stop := context.WithCancel(t.Context())
	defer func() { stop(); changes.Stop(); group.Wait() }()
	group.Go(func() { seen.follow(ctx, changes, template) })
	group.Go(func() {
		for ; ctx.Err() == nil; kills.Add(1) {
			if err := runUntilKilled(ctx, 1+kills.Load()*7%23); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for i := range count {
		group.Go(func() {
			claim := manifest(t, "TenantClaim", namespace, "poolName: ci")
			claim.SetName(fmt.Sprint("job-", i))
			if err := admin.Create(ctx, claim); err != nil {
				t.Error(err)
			}
		})
	}

	var claims v1alpha1.TenantClaimList
	var tenants v1alpha1.TenantClusterList
	await := func(wantClaims, wantTenants int) {
		eventually(t, func() error {
			must(t, errors.Join(admin.List(ctx, &claims, client.InNamespace(namespace)), admin.List(ctx, &tenants, client.InNamespace(namespace))))
			waits := slices.ContainsFunc(claims.Items, func(c v1alpha1.TenantClaim) bool { return !meta.IsStatusConditionTrue(c.Status.Conditions, "Ready") })
			if waits || len(claims.Items) != wantClaims || len(tenants.Items) != wantTenants {
				time.Sleep(200 * time.Millisecond)
				return fmt.Errorf("%d claims, of which some wait: %t; %d tenants", len(claims.Items), waits, len(tenants.Items))
			}
			return nil
		})
	}
	await(count, maxSize)
	want := map[string][]string{}
	for _, claim := range claims.Items {
		want[claim.Status.TenantName] = append(want[claim.Status.TenantName], string(claim.UID))
	}
	must(t, admin.DeleteAllOf(ctx, &v1alpha1.TenantClaim{}, client.InNamespace(namespace)))
	await(0, size)

	seen.mutex.Lock()
	defer seen.mutex.Unlock()
	got := map[string][]string{}
	for name, uids := range seen.claims {
		if len(uids) > 0 {
			got[name] = sets.List(uids)
		}
	}
	expect(t, want, got)
	expect(t, []int{count, count + size, maxSize}, []int{len(got), len(seen.claims), seen.most})
	if t.Logf("%d kills", kills.Load()); kills.Load() < 10 {
		t.Error("too few kills")
	}
}
