package observe

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/chain"
	at "berth.dev/berth/service/internal/controller/tenantaccess/accesstest"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Records: records(w)})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, at.Access()), pt.Now))
	return cc, r.EnsureCreated
}

func records(w pt.World) tenantrecord.Records {
	return tenantrecord.Records{Objects: w.Objects, Namespace: "berth-system"}
}

func TestEnsureCreated(t *testing.T) {
	type found struct {
		Tenant, Record bool
		Pods           int
	}
	keyed := func(id string) func(pt.World) {
		return func(w pt.World) {
			record, ended := at.Record(), at.Pod("ended", "192.0.2.2")
			record.ID, record.DataStore, record.Prefix, ended.Status.Phase = id, "default", "/"+id+"/1", corev1.PodFailed
			w.Put(at.Tenant(), at.Pod("a", "192.0.2.1"), at.Pod("new", ""), ended)
			w.Must(records(w).Save(w.T.Context(), record))
		}
	}
	pt.Run(t, begin, func(_ pt.World, cc *controllercontext.Context) found {
		return found{cc.Tenant != nil, cc.Record != nil, len(cc.Pods)}
	}, pt.Cases[found]{
		"no tenant":                 {},
		"no keys":                   {Given: pt.With("", at.Tenant()), State: found{Tenant: true}},
		"an earlier tenant's keys":  {Given: keyed("aaaaaaaaaaaa"), State: found{Tenant: true}},
		"only the pods that answer": {Given: keyed(at.Tenant().Status.ID), State: found{true, true, 1}},
	})
}
