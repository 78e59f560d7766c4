package tenants

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects, CostLabels: []string{"team"}})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Pool(1, 0)), pt.Now))
	cc.Stock = w.Stock()
	if w.Find(pt.Template()) {
		cc.Template = pt.Template()
	}
	if cc.Object.DeletionTimestamp != nil {
		return cc, r.EnsureDeleted
	}
	return cc, r.EnsureCreated
}

func TestEnsure(t *testing.T) {
	labelled, deleted := pt.Pool(1, 0), pt.Pool(1, 0)
	labelled.Labels = map[string]string{"team": "shop", "other": "x"}
	deleted.DeletionTimestamp, deleted.Finalizers = &deleted.CreationTimestamp, []string{"a/b"}
	made := func(w pt.World, _ *controllercontext.Context) string {
		for _, tenant := range w.Stock().Current {
			if strings.HasPrefix(tenant.Name, "ci-") {
				return fmt.Sprintln(tenant.Labels, tenant.Spec.TemplateName, tenant.Spec.DeletionPolicy, tenant.OwnerReferences[0].Kind)
			}
		}
		return ""
	}
	pt.Run(t, begin, made, pt.Cases[string]{
		"a new tenant": {
			Given: pt.With("", pt.Template(), labelled), Want: pt.Wrote("create TenantCluster"), State: "map[berth.dev/tenant-pool:ci team:shop] ci Purge TenantPool\n",
		},
		"a filled pool":      {Given: pt.With("a claimed", pt.Template())},
		"an outdated tenant": {Given: pt.With("a outdated", pt.Template()), Want: pt.Wrote("delete TenantCluster outdated")},
		"no template":        {Given: pt.With("outdated")},
		"a quota refuses the next": {
			Given: func(w pt.World) {
				w.Put(pt.Template())
				w.RefuseAll("create", apierrors.NewForbidden(corev1.Resource("tenantclusters"), "a", errors.New("exceeded quota")))
			},
			Want: pt.Fails("invalid PoolFull"), Says: []string{"exceeded quota"},
		},
		"a deletion leaves the claimed": {Given: pt.With("a claimed leaving", deleted), Want: pt.Wrote("delete TenantCluster a")},
	})
}
