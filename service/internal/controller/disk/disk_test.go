package disk

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/nodedisk"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestReconcile(t *testing.T) {
	type result struct {
		Erased bool
		Again  time.Duration
	}
	for name, c := range map[string]struct {
		tenantID, kept string
		foreign, blank bool
		want           result
	}{
		"a disk in use stays, whatever its tenant": {tenantID: "erased"},
		"a kept one waits for its time":            {tenantID: "live", kept: "2030-01-01T13:00:00Z", want: result{Again: time.Hour}},
		"and is then erased":                       {tenantID: "live", kept: "2030-01-01T12:00:00Z", want: result{Erased: true}},
		"or with its tenant":                       {tenantID: "erased", kept: "2030-01-01T13:00:00Z", want: result{Erased: true}},
		"one without a time waits for its tenant":  {tenantID: "live", kept: nodedisk.UntilErased},
		"so does one with a mistyped time":         {tenantID: "live", kept: "2031-01-01"},
		"one that never had a volume goes at once": {tenantID: "live", kept: nodedisk.UntilErased, blank: true, want: result{Erased: true}},
		"but not while a node waits for it":        {tenantID: "live", blank: true},
		"a claim that is not Berth's stays":        {tenantID: "erased", kept: nodedisk.UntilErased, foreign: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := ft.NewWorld(t)
			disk := &corev1.PersistentVolumeClaim{
				ObjectMeta: nodedisk.InUse(w.Pool, v1alpha1.PoolNode{ObjectName: "disk", Claim: v1alpha1.HostClaim{NodeName: "a-0", TenantID: c.tenantID}}),
			}
			if disk.Annotations[nodedisk.KeptAnnotation] = c.kept; c.foreign {
				delete(disk.Labels, owned.ManagedByLabel)
			}
			if !c.blank {
				disk.Spec.VolumeName = "volume"
			}
			w.Put(disk)
			records := tenantrecord.Records{Objects: w.Objects, Namespace: "berth"}
			w.Must(records.Save(t.Context(), &tenantrecord.Record{Description: tenantrecord.Description{Namespace: ft.Namespace, Name: "blue", ID: "live"}}))
			got, err := reconciler{w.Objects, records, func() time.Time { return w.Now }}.Reconcile(t.Context(),
				reconcile.Request{NamespacedName: client.ObjectKeyFromObject(disk)})
			w.Must(err)
			testenv.Equal(t, "the disk", c.want, result{!w.Find(disk), got.RequeueAfter})
		})
	}
}
