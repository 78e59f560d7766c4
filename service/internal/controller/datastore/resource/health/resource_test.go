package health

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/testenv"
)

type given struct {
	members, ready                int32
	wasReady, down, locked, inUse bool
	// began is the first revision in the status, and origin the one that etcd tells.
	began, origin int64
	problem       string
}

type result struct {
	Reported, Ready, Version string
	Endpoints                []string
	AuthEnabled              bool
	Began                    int64
}

// locked simulates stores whose credentials cannot be read.
type locked struct{ etcd.Stores }

func (locked) Open(context.Context, *v1alpha1.DataStore) (etcd.Store, error) {
	return nil, chain.Invalid(v1alpha1.ReasonInvalidCredentials, "no key")
}

func run(t *testing.T, g given, ensure func(*Resource, context.Context, *controllercontext.Context) error) result {
	t.Helper()
	store := &etcdtest.Store{Down: g.down, Care: etcdtest.Care{Origin: g.origin}}
	config := Config{Objects: testenv.NewCluster(t).Objects, Stores: store}
	if g.locked {
		config.Stores = locked{}
	}
	resource, err := New(config)
	testenv.Must(t, err)
	cc := dt.Pass(g.members)
	cc.InUse, cc.Object.Status.InitialRevision = g.inUse, g.began
	cc.Members = controllercontext.Members{
		Wanted: g.members, Ready: g.ready, Problem: controlloop.Cause{Reason: cmp.Or(g.problem, "VolumePending"), Message: "No volume."},
	}
	if g.wasReady {
		cc.Object.Status.Version = "3.6.0"
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable, "")
	}

	testenv.Must(t, ensure(resource, t.Context(), cc))
	got := result{Began: cc.Object.Status.InitialRevision}
	for _, err := range cc.Outcome().Errors {
		got.Reported += string(err.Class)
	}
	if ready := cc.Condition(v1alpha1.ConditionReady); cc.Checked {
		got.Ready = fmt.Sprintf("%s %s: %s", ready.Status, ready.Reason, ready.Message)
	}
	got.Version, got.Endpoints, got.AuthEnabled = cc.Object.Status.Version, cc.Object.Status.Endpoints, store.Auth
	again := map[bool]time.Duration{true: interval}[cc.Checked]
	if !g.wasReady && cc.HasServed() {
		again = time.Nanosecond
	}
	testenv.Equal(t, "result", again, cc.Outcome().RequeueAfter)
	return got
}

const available = "True Available: The store runs etcd " + etcdtest.Version + ", has a quorum, and keeps tenants apart."

var endpoints = new(etcdtest.Store).Access().Endpoints

func TestEnsureCreated(t *testing.T) {
	const down = "False DataStoreUnavailable: The simulated store is down."
	for name, c := range map[string]struct {
		given given
		want  result
	}{
		"a new managed store gets auth": {given{members: 3, ready: 2, origin: 500}, result{"", available, etcdtest.Version, endpoints, true, 500}},
		"a Ready store is only checked": {
			given{members: 1, ready: 1, wasReady: true, began: 500}, result{"", available, etcdtest.Version, endpoints, false, 500},
		},
		"a store that was never seeded began at 1": {given{members: 1, ready: 1, wasReady: true}, result{"", available, etcdtest.Version, endpoints, true, 1}},
		"a store that is back has its data": {
			given{members: 1, ready: 1, began: 500, origin: 500}, result{"", available, etcdtest.Version, endpoints, true, 500},
		},
		"an empty etcd in its place is not taken for it": {given{members: 1, ready: 1, began: 500}, result{"invalid",
			"False DataLost: The store answers without the data that it had; put its volumes back, or " + controllercontext.RestoreAdvice + ".", "",
			endpoints, false, 500}},
		"lost volumes need the user":             {given{members: 1, problem: "DataLost"}, result{"invalid", "False DataLost: No volume.", "", endpoints, false, 0}},
		"an external store's auth is left alone": {given{}, result{"", available, etcdtest.Version, endpoints, false, 0}},
		"without a quorum the store is not called": {
			given{members: 3, ready: 1, down: true}, result{"waiting", "False VolumePending: No volume.", "", endpoints, false, 0}},
		"a new store that does not answer":         {given{members: 1, ready: 1, down: true}, result{"transient", down, "", endpoints, false, 0}},
		"a store that went down keeps its version": {given{wasReady: true, down: true}, result{"transient", down, "3.6.0", endpoints, false, 0}},
		"bad credentials":                          {given{locked: true}, result{"invalid", "False InvalidCredentials: No key.", "", nil, false, 0}},
	} {
		t.Run(name, func(t *testing.T) { testenv.Equal(t, "result", c.want, run(t, c.given, (*Resource).EnsureCreated)) })
	}
}

func TestEnsureDeleted(t *testing.T) {
	for name, c := range map[string]struct {
		given given
		want  result
	}{
		"an unused store may go while it is down": {given{down: true}, result{}},
		"a store in use is still checked":         {given{inUse: true}, result{"", available, etcdtest.Version, endpoints, false, 0}},
	} {
		t.Run(name, func(t *testing.T) { testenv.Equal(t, "result", c.want, run(t, c.given, (*Resource).EnsureDeleted)) })
	}
}
