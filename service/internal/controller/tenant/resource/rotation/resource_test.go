package rotation

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 1000) }

type state struct {
	// Stages are those of the CA, the service account key and the encryption key. Added is what the keyring has gained.
	Stages, Added string
}

func observe(w *tt.World, _ tt.Pass) state {
	record := w.Context().Record
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(record.Keys)), func(entry string) bool { return w.Keyring().Data[entry] != nil })
	r := record.Rotation
	return state{string(r.CA.Stage + "/" + r.ServiceAccount.Stage + "/" + r.Encryption.Stage), strings.Join(added, " ")}
}

func method(w *tt.World) tt.Method {
	r, err := New(Config{Records: w.Records, Rewrites: &jobstest.Inline[struct{}]{}})
	w.Must(err)
	return r.EnsureCreated
}

// rolledOut makes the pods run with the keyring as it is now.
func rolledOut(w *tt.World) {
	now := w.Context().Record.Rotation
	w.Adjust = func(cc *controllercontext.Context) {
		r := cc.Record.Rotation
		cc.TunnelCurrent, cc.Bootstrap.Known = true, true
		cc.RolledOut = r.CA.Stage == now.CA.Stage && r.ServiceAccount.Stage == now.ServiceAccount.Stage && r.Encryption.Stage == now.Encryption.Stage
	}
}

// after takes a tenant with one node through a number of stages.
func after(asked v1alpha1.Rotation, stages int, then ...func(*tt.World)) func(*tt.World) {
	return func(w *tt.World) {
		w.Joined()
		w.Tenant.Spec.Certificates.Rotation = asked
		for range stages {
			rolledOut(w)
			w.Call(method(w))
		}
		rolledOut(w)
		for _, change := range then {
			change(w)
		}
	}
}

func TestNodesAreToldToMoveOnlyOnceTheyCan(t *testing.T) {
	w := tt.NewWorld(t)
	after(v1alpha1.Rotation{CA: 1}, 3)(w)
	shown := func(bootstrap controllercontext.Inside) string {
		rolledOut(w)
		first := w.Adjust
		w.Adjust = func(cc *controllercontext.Context) { first(cc); cc.Bootstrap = bootstrap }
		pass := w.Call(method(w))
		return fmt.Sprint(w.Tenant.Status.Certificates.Rotation.CA.Stage, " ", pass.Condition(v1alpha1.ConditionRotating).Reason)
	}
	refused := controllercontext.Inside{Known: true, Outcome: tenantapi.Outcome{Failure: "simulated refusal"}}
	testenv.Equal(t, "while cluster-info is being written", "Signing Rotating", shown(controllercontext.Inside{}))
	testenv.Equal(t, "while it is refused", "Signing Rotating", shown(refused))
	testenv.Equal(t, "once it is written", "Moving WaitingForNodes", shown(controllercontext.Inside{Known: true}))
	testenv.Equal(t, "after a restart of the operator", "Moving WaitingForNodes", shown(controllercontext.Inside{}))
}

func TestEnsureCreated(t *testing.T) {
	ca, account, encryption := v1alpha1.Rotation{CA: 1}, v1alpha1.Rotation{ServiceAccount: 1}, v1alpha1.Rotation{Encryption: 1}
	moved := tt.Result{Writes: []string{"update Secret keyring"}, Conditions: tt.Conditions{"Rotating": "True Rotating"}}
	rotating := func(reason string) tt.Conditions { return tt.Conditions{"Rotating": "True " + reason} }
	const otherCA, otherAccount = "ca-other.crt ca-other.key", "sa-other.key sa-other.pub"
	const linked, otherTunnel = "ca-links.crt " + otherCA + " client-ca-old.crt client-ca-old.key", "tunnel-ca-other.crt tunnel-ca-other.key"
	tunnel := v1alpha1.Rotation{Tunnel: 1}
	also := func(adjust func(*controllercontext.Context)) func(*tt.World) {
		return func(w *tt.World) {
			first := w.Adjust
			w.Adjust = func(cc *controllercontext.Context) { first(cc); adjust(cc) }
		}
	}

	tt.Run(t, method, observe, tt.Cases[state]{
		"nothing asked": {Reason: "A tenant that has never rotated has no condition for it.", Given: after(v1alpha1.Rotation{}, 0), State: state{Stages: "//"}},
		"all at once": {
			Reason: "The keys share their stages' replacements of the pods.",
			Given:  after(v1alpha1.Rotation{CA: 1, ServiceAccount: 1, Encryption: 1}, 0),
			Want:   moved,
			State:  state{"Trusting/Trusting/Trusting", otherCA + " encryption-2.key " + otherAccount},
		},
		"pods not yet replaced": {
			Reason: "No key signs before every pod accepts it.",
			Given:  after(ca, 1, func(w *tt.World) { w.Adjust = nil }),
			State:  state{"Trusting//", otherCA},
		},
		"a node has not moved": {
			Reason: "No time drops the old CA.",
			Given:  after(ca, 3, func(w *tt.World) { w.Now = w.Now.AddDate(2, 0, 0) }),
			Want:   tt.Result{Conditions: rotating("WaitingForNodes")},
			State:  state{"Moving//", linked},
			Says:   []string{"node-a", "berth rotate-node"},
		},
		"a node reports the old CA": {
			Reason: "A report from an earlier rotation is no evidence.",
			Given:  after(ca, 3, func(w *tt.World) { w.Tenants.Items[0].CA = w.Context().Record.Keys.Pair(key.OtherCA).Fingerprint() }),
			Want:   tt.Result{Conditions: rotating("WaitingForNodes")},
			State:  state{"Moving//", linked},
		},
		"the nodes cannot be listed": {
			Reason: "Unknown nodes are not no nodes.",
			Given:  after(ca, 3, func(w *tt.World) { w.Tenants.Failure = "simulated failure" }),
			State:  state{"Moving//", linked},
		},
		"every node has moved": {
			Reason: "Nothing else holds the rotation back.",
			Given:  after(ca, 3, func(w *tt.World) { w.Tenants.Items[0].CA = w.Context().Record.Keys.Pair(key.CA).Fingerprint() }),
			Want:   moved,
			State:  state{"Serving//", linked},
		},
		"a kubelet still serves under the old CA": {
			Reason: "Logs and exec would fail once the old CA is dropped.",
			Given: after(ca, 3, func(w *tt.World) {
				keys := w.Context().Record.Keys
				w.Tenants.Items[0].CA, w.Tenants.Items[0].Serving.CA = keys.Pair(key.CA).Fingerprint(), keys.Pair(key.OtherCA).Fingerprint()
			}),
			Want:  tt.Result{Conditions: rotating("WaitingForNodes")},
			State: state{"Moving//", linked},
		},
		"a tunnel server has the earlier keys": {
			Reason: "It would refuse the API server's next certificate.",
			Given:  after(tunnel, 1, also(func(cc *controllercontext.Context) { cc.TunnelCurrent = false })),
			Want:   tt.Result{Conditions: rotating("Rotating")},
			State:  state{"//", otherTunnel},
			Says:   []string{"the tunnel's servers are being replaced"},
		},
		"an agent has the earlier keys": {
			Reason: "It would refuse the servers' next certificate.",
			Given: after(tunnel, 1, func(w *tt.World) {
				w.Tenants.Kubelets.AgentsKnown, w.Tenants.Kubelets.AgentTemplates = true, []string{"earlier"}
			}),
			Want:  tt.Result{Conditions: rotating("Rotating")},
			State: state{"//", otherTunnel},
			Says:  []string{"the tunnel's agents are being replaced"},
		},
		"the store cannot take a new user": {
			Reason: "No pod gets the certificate of a user that does not exist.",
			Given:  after(v1alpha1.Rotation{StoreUser: 1}, 0, func(w *tt.World) { w.Store.Down = true }),
			Want:   tt.Result{Conditions: rotating("Rotating"), Errors: []string{"transient DataStoreUnavailable"}},
			State:  state{Stages: "//"},
		},
		"the spec that asks is refused": {
			Reason: "Nothing that was asked for passes for complete.",
			Given:  after(encryption, 0, also(func(cc *controllercontext.Context) { cc.Spec.Certificates.Rotation = v1alpha1.Rotation{} })),
			Want:   tt.Result{Conditions: rotating("ValidationFailed")},
			State:  state{Stages: "//"},
		},
		"the user's own CA": {
			Reason: "Berth makes no successor to a CA that is not its own.",
			Given:  after(ca, 0, func(w *tt.World) { w.Tenant.Spec.Certificates.CASecretName = "mine" }),
			Want:   tt.Result{Conditions: rotating("Rotating"), Errors: []string{"invalid InvalidCA"}},
			State:  state{Stages: "//"},
			Says:   []string{"Secret mine", "back to 0"},
		},
		"the user's own signing key, while another key rotates": {
			Reason: "The cause stays in the status while the pods are replaced.",
			Given: after(v1alpha1.Rotation{ServiceAccount: 1}, 0, also(func(cc *controllercontext.Context) {
				cc.Spec.Certificates.ServiceAccountKeySecretName, cc.RolledOut = "mine", false
			})),
			Want:  tt.Result{Conditions: rotating("Rotating"), Errors: []string{"invalid InvalidKey"}},
			State: state{Stages: "//"},
			Says:  []string{"Secret mine", "back to 0"},
		},
		"tokens within the overlap": {
			Reason: "Pods hold tokens of the old key until their kubelet replaces them.",
			Given:  after(account, 3, func(w *tt.World) { w.Now = w.Now.Add(24 * time.Hour) }),
			Want:   tt.Result{Conditions: rotating("WaitingForTokens"), RequeueAfter: time.Hour},
			State:  state{"/Moving/", otherAccount},
		},
		"tokens after the overlap": {
			Reason: "The old key leaves the keyring.",
			Given:  after(account, 3, func(w *tt.World) { w.Now = w.Now.Add(defaultOverlap) }),
			Want:   moved,
			State:  state{Stages: "/Dropping/"},
		},
		"the Secrets cannot be rewritten": {
			Reason: "The old key stays for as long as a value may need it.",
			Given:  after(encryption, 3, func(w *tt.World) { w.Store.Down = true }),
			Want:   tt.Result{Conditions: rotating("Rotating"), Errors: []string{"transient DataStoreUnavailable"}},
			State:  state{"//Moving", "encryption-2.key"},
		},
		"the last stage is rolled out": {
			Reason: "A rotation is complete only when no pod has the old key.",
			Given:  after(encryption, 4),
			Want:   tt.Result{Writes: moved.Writes, Conditions: tt.Conditions{"Rotating": "False Rotated"}},
			State:  state{"//", "encryption-2.key"},
		},
		"the number is lowered": {
			Reason: "A rotation that has begun runs to its end.",
			Given:  after(encryption, 1, func(w *tt.World) { w.Tenant.Spec.Certificates.Rotation = v1alpha1.Rotation{} }),
			Want:   moved,
			State:  state{"//Signing", "encryption-2.key"},
		},
		"the keyring cannot be stored": {
			Reason: "The status shows no stage that the keyring lacks.",
			Given:  after(ca, 0, func(w *tt.World) { w.Refuse = func(string) error { return errors.New("simulated outage") } }),
			Want:   tt.Result{Errors: []string{"transient ReconcileError"}},
			State:  state{Stages: "//"},
		},
	})
}

func TestSecretsAreRewrittenBeforeTheOldKeyGoes(t *testing.T) {
	w := tt.NewWorld(t)
	after(v1alpha1.Rotation{Encryption: 1}, 3)(w)
	record := w.Context().Record
	keys, err := secretbox.Of(record.Keys, record.Rotation.Encryption)
	w.Must(err)
	name := record.Prefix + "/secrets/default/a"
	w.Store.Rewritable = map[string][]byte{name: keys[1].Seal([]byte("kept"))}
	w.Call(method(w))

	left, err := secretbox.Of(w.Context().Record.Keys, v1alpha1.KeyRotation{})
	w.Must(err)
	plain, _, err := left.Open(w.Store.Rewritable[name])
	testenv.Equal(t, "keys and value", []any{1, "kept", nil}, []any{len(left), string(plain), err})
}

func TestEnsureDeleted(t *testing.T) {
	deleted := func(w *tt.World) tt.Method {
		r, err := New(Config{Records: w.Records, Rewrites: &jobstest.Inline[struct{}]{}})
		w.Must(err)
		return r.EnsureDeleted
	}
	tt.Run(t, deleted, observe, tt.Cases[state]{
		"in a rotation": {Reason: "Retained data needs both keys.", Given: after(v1alpha1.Rotation{Encryption: 1}, 2), State: state{"//Signing", "encryption-2.key"}},
	})
}

func TestEveryRotationTakesEveryStageInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var state v1alpha1.KeyRotation
		var taken []v1alpha1.RotationStage
		for _, asked := range rapid.SliceOfN(rapid.Int32Range(0, 4), 0, 40).Draw(t, "asked") {
			before := state
			if state = next(state, asked, caStages, tt.Now); state.Stage != "" {
				taken = append(taken, state.Stage)
			}
			if state.Completed != before.Completed {
				if state.Completed < before.Completed || !slices.Equal(taken, caStages) {
					t.Fatalf("from %d to %d through %v", before.Completed, state.Completed, taken)
				}
				taken = nil
			}
		}
	})
}
