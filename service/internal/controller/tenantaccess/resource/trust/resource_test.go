package trust

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	at "berth.dev/berth/service/internal/controller/tenantaccess/accesstest"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/credentials/accesskey"
	"berth.dev/berth/service/internal/credentials/pki"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/tenantapi"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects, Servers: servers{w}, Jobs: &jobstest.Inline[struct{}]{}})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, at.Access()), pt.Now))
	ca, err := pki.NewCA(accesskey.CAPrefix(cc.Object)+"now", pt.Now)
	w.Must(err)
	var pods corev1.PodList
	w.Must(w.Direct.List(w.T.Context(), &pods))
	cc.Tenant, cc.Record, cc.Pods, cc.Issued = at.Tenant(), at.Record(), pods.Items, pki.Bundle{accesskey.CA: ca.Cert}
	pause = 0
	if cc.Object.DeletionTimestamp != nil {
		return cc, r.EnsureDeleted
	}
	return cc, r.EnsureCreated
}

// servers simulates API servers. A pod's address says what it trusts before and after a refresh, as "earlier-now". The tenant's roles and
// bindings are those of the simulated cluster.
type servers struct{ pt.World }

func (s servers) ClientCAs(_ context.Context, server tenantapi.Access) ([]string, error) {
	address, _, _ := strings.Cut(server.Service, ":")
	trusted, refreshed, _ := strings.Cut(address, "-")
	if pod := at.Pod(address, ""); s.Find(pod) && pod.Annotations[refreshAnnotation] != "" {
		trusted = refreshed
	}
	switch trusted {
	case "silent":
		return nil, errors.New("no answer")
	case "none":
		return []string{"other"}, nil
	default:
		return []string{"other", accesskey.CAPrefix(at.Access()) + trusted}, nil
	}
}

func (s servers) HasRBAC(_ context.Context, _ tenantapi.Access, _, name string) (bool, error) {
	return s.Find(role(name)), nil
}

func role(name string) *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func pod(address string) *corev1.Pod { return at.Pod(address, address) }

func accepted(_ pt.World, cc *controllercontext.Context) bool {
	return cc.Object.Status.CredentialID != ""
}

func waits(reason string, refreshed ...string) pt.Result {
	result := pt.Fails("waiting " + reason)
	for _, name := range refreshed {
		result.Writes = append(result.Writes, "patch Pod "+name)
	}
	return result
}

func TestEnsureCreated(t *testing.T) {
	view, bound := role("view"), role(accesskey.Group(at.Access()))
	pt.Run(t, begin, accepted, pt.Cases[bool]{
		"no pod":                {Want: waits("TenantUnavailable")},
		"accepted":              {Given: pt.With("", pod("now-now"), view, bound), State: true},
		"after a refresh":       {Given: pt.With("", pod("none-now"), view, bound), Want: pt.Wrote("patch Pod none-now"), State: true},
		"one server lags":       {Given: pt.With("", pod("now-now"), pod("old-old"), view, bound), Want: waits("Provisioning", "now-now", "old-old")},
		"one does not answer":   {Given: pt.With("", pod("silent-silent"), view, bound), Want: waits("APIUnreachable")},
		"the role is not bound": {Given: pt.With("", pod("now-now"), view), Want: waits("Provisioning"), Says: []string{"AccessReady"}},
		"there is no such role": {Given: pt.With("", pod("now-now"), bound), Want: pt.Fails("invalid RoleNotFound")},
	})
}

func TestEnsureDeleted(t *testing.T) {
	deleted := at.Access(at.Deleted)
	longAgo := at.Access(at.Deleted, func(a *v1alpha1.TenantAccess) { a.DeletionTimestamp.Time = pt.Now.Add(-time.Minute) })
	pt.Run(t, begin, accepted, pt.Cases[bool]{
		"no pod":                           {Given: pt.With("", deleted)},
		"refused after a refresh":          {Given: pt.With("", deleted, pod("now-none")), Want: pt.Wrote("patch Pod now-none")},
		"an earlier credential is taken":   {Given: pt.With("", longAgo, pod("old-old")), Want: waits("Terminating", "old-old"), Says: []string{"paused"}},
		"a silent pod is waited for":       {Given: pt.With("", deleted, pod("silent-silent")), Want: waits("Terminating", "silent-silent")},
		"but not for ever":                 {Given: pt.With("", longAgo, pod("silent-silent")), Want: pt.Wrote("patch Pod silent-silent")},
		"a grant that is still on its way": {Given: pt.With("", deleted, pod("none-now")), Want: waits("Terminating", "none-now")},
	})
}
