package certificates

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
)

type state struct {
	// Record and Files say whether later resources get the keys and the digest of the pods' files.
	Record, Files bool
	// Changed lists what differs from the stored keyring, but for the pair that the simulated store's CA signs.
	Changed string
	// Highest is the version in the keyring's record.
	Highest string
}

const (
	allLeaves = "admin apiserver apiserver-kubelet-client controller-manager front-proxy-client operator scheduler tunnel-client tunnel-reviewer tunnel-server"
	allKeys   = "admin apiserver apiserver-kubelet-client ca client-ca client-ca-next controller-manager encryption-1 front-proxy-ca front-proxy-client " +
		"operator sa scheduler tunnel-ca tunnel-client tunnel-reviewer tunnel-server"
)

func observe(w *tt.World, pass tt.Pass) state {
	s := state{Record: pass.Record != nil, Files: pass.FilesDigest != ""}
	if saved := w.Context().Record; saved != nil {
		before, changed := w.Keyring().Data, map[string]bool{}
		for file, content := range saved.Keys {
			if name, _, _ := strings.Cut(file, "."); name != key.StoreClient && !bytes.Equal(content, before[file]) {
				changed[name] = true
			}
		}
		s.Changed, s.Highest = strings.Join(slices.Sorted(maps.Keys(changed)), " "), saved.Version
	}
	return s
}

func newResource(w *tt.World) *Resource {
	w.Adjust = func(cc *controllercontext.Context) { cc.FilesDigest = "" }
	r, err := New(Config{Objects: w.Objects, Records: w.Records})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return newResource(w).EnsureCreated }

func TestEnsureCreated(t *testing.T) {
	const day = 24 * time.Hour
	granted := func(w *tt.World) { w.Placed(); w.Hold(v1alpha1.ConditionDataStoreReady) }
	renewed := tt.Result{Writes: []string{"update Secret keyring", "update Secret demo-ID-pki"}, RequeueAfter: renewalCheck}
	keysMissing := tt.Result{Conditions: tt.Conditions{"CertificatesReady": "False KeysMissing"}, Errors: []string{"invalid KeysMissing"}}
	without := func(file string) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			record := w.Keyring()
			delete(record.Data, file)
			w.Put(record)
		}
	}

	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"store not ready": {
			Reason: "No keys are made before the store can say whether the tenant has data.",
			Given:  (*tt.World).Placed,
			Want:   tt.Result{Conditions: tt.Conditions{"CertificatesReady": "False Provisioning"}},
		},
		"a certificate ends while the store cannot be opened": {
			Reason: "What was current does not stay so.",
			Given:  (*tt.World).Running,
			Then: func(w *tt.World) {
				w.Now, w.Adjust = w.Now.AddDate(2, 0, 0), func(cc *controllercontext.Context) { cc.Store, cc.FilesDigest = nil, "" }
			},
			Want:  tt.Result{Conditions: tt.Conditions{"CertificatesReady": "False Provisioning"}},
			State: state{Record: true, Highest: tt.Version},
		},
		"new tenant": {
			Reason: "The master copy is stored before the pods' copy.",
			Given:  granted,
			Want: tt.Result{
				Writes:     []string{"create Secret keyring", "create Secret demo-ID-pki"},
				Conditions: tt.Conditions{"CertificatesReady": "True Available"}, RequeueAfter: renewalCheck,
			},
			State: state{Record: true, Files: true, Changed: allKeys},
		},
		"keyring cannot be stored": {
			Reason: "Keys that may be lost are used nowhere.",
			Given: func(w *tt.World) {
				w.Addressed()
				w.RefuseAll("update Secret keyring", errors.New("simulated outage"))
			},
			Want: tt.Result{Conditions: tt.Conditions{"CertificatesReady": "False ReconcileError"}, Errors: []string{"transient ReconcileError"}},
		},
		"pods' Secret deleted": {
			Reason: "It comes back from the keyring, with the same keys.",
			Given:  (*tt.World).Running,
			Then:   func(w *tt.World) { w.Remove(&corev1.Secret{ObjectMeta: key.PodSecret(w.Tenant)}) },
			Want:   tt.Result{Writes: []string{"create Secret demo-ID-pki"}, RequeueAfter: renewalCheck},
			State:  state{Record: true, Files: true, Highest: tt.Version},
		},
		"new name": {
			Reason: "Only the serving certificate is issued again.",
			Given:  (*tt.World).Addressed,
			Then:   func(w *tt.World) { w.Tenant.Spec.Endpoint.ExtraSANs = []string{"other.example.com"} },
			Want:   renewed,
			State:  state{Record: true, Files: true, Changed: "apiserver"},
		},
		"tunnel with its own address": {
			Reason: "Only the tunnel's certificate is issued again, so the control plane does not restart.",
			Given:  (*tt.World).Addressed,
			Then:   func(w *tt.World) { w.Tenant.Status.Tunnel.Host = "192.0.2.11" },
			Want:   tt.Result{Writes: []string{"update Secret keyring"}, RequeueAfter: renewalCheck},
			State:  state{Record: true, Files: true, Changed: "tunnel-server"},
		},
		"leaves in mid life": {
			Reason: "A renewal restarts the pods, so it is not done early.",
			Given:  (*tt.World).Addressed,
			Then:   func(w *tt.World) { w.Now = w.Now.Add(240 * day) },
			Want:   tt.Result{RequeueAfter: renewalCheck},
			State:  state{Record: true, Files: true},
		},
		"leaves in their last third": {
			Reason: "Every leaf is renewed, and no lasting key.",
			Given:  (*tt.World).Addressed,
			Then:   func(w *tt.World) { w.Now = w.Now.Add(250 * day) },
			Want:   renewed,
			State:  state{Record: true, Files: true, Changed: allLeaves},
		},
		"newer version runs": {
			Reason: "The record has the highest version that was ready, and not one that never started.",
			Given:  (*tt.World).Running,
			Then: func(w *tt.World) {
				newer := tt.ReadyPod()
				newer.Version = "v1.34.10"
				w.Workload.Pods = []controllercontext.Pod{newer, tt.ReadyPod(), {Version: "v1.35.0"}}
			},
			Want:  tt.Result{Writes: []string{"update Secret keyring"}, RequeueAfter: renewalCheck},
			State: state{Record: true, Files: true, Highest: "v1.34.10"},
		},
		"data without keys": {
			Reason: "New keys could not read the data.",
			Given: func(w *tt.World) {
				granted(w)
				w.Store.Tenants = map[string]etcdtest.Tenant{"team/demo": {ID: tt.ID, Data: true}}
			},
			Want: keysMissing,
			Says: []string{"Secret berth-system/keys-demo-", "restore it from a backup"},
		},
		"was Ready, and lost keys and data": {
			Reason: "New keys would lock out its nodes.",
			Given:  func(w *tt.World) { w.Running(); w.Remove(w.Keyring()); w.Store.Tenants = nil },
			Want:   keysMissing,
		},
		"store cannot say whether there is data": {
			Reason: "No answer is not an empty store.",
			Given:  func(w *tt.World) { granted(w); w.Store.Down = true },
			Want:   tt.Result{Conditions: tt.Conditions{"CertificatesReady": "False DataStoreUnavailable"}, Errors: []string{"transient DataStoreUnavailable"}},
		},
		"CA key lost": {Reason: "A lasting key is never replaced.", Given: without("ca.key"), Want: keysMissing, Says: []string{"ca.key"}},
		"encryption key lost": {
			Reason: "A lasting key is never replaced.", Given: without("encryption-1.key"), Want: keysMissing, Says: []string{"encryption-1.key"},
		},
		"signing key lost": {Reason: "A lasting key is never replaced.", Given: without("sa.key"), Want: keysMissing, Says: []string{"sa.key"}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[state]{
		"running tenant": {
			Reason: "The keys stay until the data is gone.",
			Given:  func(w *tt.World) { w.Running(); w.Terminating() },
			State:  state{Record: true},
		},
		"never started": {Reason: "Deletion succeeds where creation never ran.", Given: (*tt.World).Terminating},
	})
}
