package kubeconfig

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

const (
	server = "https://api.example.com:30443"
	probed = "10.0.0.7:6443 as api.example.com:30443"
)

var created = []string{"create Secret demo-ID-kubeconfig"}

type state struct {
	// Server is from the Secret that the status names.
	Server string
	Probed string
}

func observe(w *tt.World, _ tt.Pass) state {
	var s state
	if target := w.Probes.Target; target != (tenantapi.Target{}) {
		s.Probed = target.Service + " as " + target.Advertised
	}
	if w.Tenant.Status.KubeconfigSecretName != "" {
		config, err := clientcmd.RESTConfigFromKubeConfig(published(w))
		w.Must(err)
		s.Server = config.Host
	}
	return s
}

func published(w *tt.World) []byte {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: w.Tenant.Namespace, Name: w.Tenant.Status.KubeconfigSecretName}}
	w.Find(secret)
	return secret.Data["value"]
}

func newResource(w *tt.World) *Resource {
	w.Adjust = func(cc *controllercontext.Context) { cc.HostAddresses = nil }
	r, err := New(Config{Objects: w.Objects, Probes: w.Probes})
	w.Must(err)
	return r
}

func both(state string) tt.Conditions {
	return tt.Conditions{"KubeconfigReady": state, "EndpointReachable": state}
}

func TestEnsureCreated(t *testing.T) {
	podsUp := func(w *tt.World) { w.Addressed(); w.Hold(v1alpha1.ConditionControlPlaneAvailable) }

	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[state]{
		"no keys": {
			Reason: "There is nothing to publish yet.",
			Given:  (*tt.World).Placed,
			Want:   tt.Result{Conditions: both("False Provisioning")},
			Says:   []string{"CertificatesReady"},
		},
		"pods starting": {
			Reason: "The kubeconfig is published early, but nothing is probed.",
			Given:  (*tt.World).Addressed,
			Want:   tt.Result{Writes: created, Conditions: both("False Provisioning")},
			State:  state{Server: server},
			Says:   []string{"ControlPlaneAvailable"},
		},
		"first probe under way": {
			Reason: "Ready pods do not prove the kubeconfig.",
			Given:  func(w *tt.World) { podsUp(w); w.Probes.Pending = true },
			Want:   tt.Result{Writes: created, Conditions: both("False Provisioning")},
			State:  state{server, probed},
		},
		"first answer": {
			Reason: "The API server has taken the kubeconfig's certificate.",
			Given:  podsUp,
			Want:   tt.Result{Writes: created, Conditions: both("True Available")},
			State:  state{server, probed},
		},
		"IPv6": {
			Reason: "An IPv6 address has brackets wherever a port follows.",
			Given: func(w *tt.World) {
				w.Running()
				w.Tenant.Status.Endpoint.Host, w.Tenant.Status.Endpoint.ClusterIP = "2001:db8::1", "fd00::7"
			},
			Want:  tt.Result{Writes: created, Conditions: both("True Available")},
			State: state{Server: "https://[2001:db8::1]:30443", Probed: "[fd00::7]:6443 as [2001:db8::1]:30443"},
		},
		"firewall": {
			Reason: "An advertised address that the operator cannot reach does not fault the kubeconfig.",
			Given:  func(w *tt.World) { w.Running(); w.Probes.Result.Advertised = "it gives no answer" },
			Want:   tt.Result{Writes: created, Conditions: tt.Conditions{"KubeconfigReady": "True Available", "EndpointReachable": "False EndpointUnreachable"}},
			State:  state{Server: server, Probed: probed},
			Says:   []string{server, "it gives no answer"},
		},
		"API server refuses": {
			Reason: "The message has the Service and the probe's cause.",
			Given: func(w *tt.World) {
				w.Running()
				w.Probes.Result = tenantapi.Result{Service: "it answers 401", Advertised: "it answers 401"}
			},
			Want:  tt.Result{Writes: created, Conditions: tt.Conditions{"KubeconfigReady": "False APIUnreachable", "EndpointReachable": "False EndpointUnreachable"}},
			State: state{Server: server, Probed: probed},
			Says:  []string{"Service demo-ID is not ready: it answers 401"},
		},
		"operator restarted": {
			Reason: "What held stands until the new probe answers.",
			Given:  (*tt.World).Running,
			Then:   func(w *tt.World) { w.Probes.Pending = true },
			State:  state{Server: server, Probed: probed},
		},
		"pods lost": {
			Reason: "What cannot be observed is Unknown, and the old result is dropped.",
			Given:  (*tt.World).Running,
			Then: func(w *tt.World) {
				w.Set(v1alpha1.ConditionControlPlaneAvailable, metav1.ConditionFalse, v1alpha1.ReasonUnavailablePods)
			},
			Want:  tt.Result{Conditions: both("Unknown UnavailablePods")},
			State: state{Server: server},
		},
		"pods back": {
			Reason: "The tenant stays Unknown until it answers, and the pods are no longer blamed.",
			Given: func(w *tt.World) {
				w.Running()
				w.Set(v1alpha1.ConditionControlPlaneAvailable, metav1.ConditionFalse, v1alpha1.ReasonUnavailablePods)
			},
			Then:  func(w *tt.World) { w.Hold(v1alpha1.ConditionControlPlaneAvailable); w.Probes.Pending = true },
			Want:  tt.Result{Conditions: both("Unknown APIUnreachable")},
			State: state{Server: server, Probed: probed},
		},
		"Secret edited": {
			Reason: "The edit is undone, and never reaches the probe.",
			Given:  (*tt.World).Running,
			Then: func(w *tt.World) {
				secret := &corev1.Secret{ObjectMeta: key.KubeconfigSecret(w.Tenant)}
				w.Find(secret)
				secret.Data["value"] = []byte("edited")
				w.Put(secret)
			},
			Want:  tt.Result{Writes: []string{"update Secret demo-ID-kubeconfig"}},
			State: state{Server: server, Probed: probed},
		},
		"name taken": {
			Reason: "Someone else's Secret is neither overwritten nor named in the status.",
			Given:  func(w *tt.World) { podsUp(w); w.Put(&corev1.Secret{ObjectMeta: key.KubeconfigSecret(w.Tenant)}) },
			Want:   tt.Result{Conditions: tt.Conditions{"KubeconfigReady": "False NameTaken"}, Errors: []string{"invalid NameTaken"}},
			Says:   []string{"Secret team/demo-ID-kubeconfig"},
		},
	})
}

func TestProbeProvesThePublishedCredential(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	pass := w.Call(newResource(w).EnsureCreated)

	config, err := clientcmd.RESTConfigFromKubeConfig(published(w))
	w.Must(err)
	keys, target := w.Keyring().Data, w.Probes.Target
	want := []string{string(keys["ca.crt"]), string(keys["admin.crt"]), string(keys["admin.key"])}
	testenv.Equal(t, "kubeconfig", want, []string{string(config.CAData), string(config.CertData), string(config.KeyData)})
	testenv.Equal(t, "probe", want, []string{target.CA, target.Cert, target.Key})
	session := tenantapi.Access{
		Service: "10.0.0.7:6443", CA: want[0], Cert: string(keys["operator.crt"]), Key: string(keys["operator.key"]), ServerCert: string(keys["apiserver.crt"]),
	}
	testenv.Equal(t, "session", &session, pass.Access)

	record, r := w.Keyring(), newResource(w)
	record.Data["operator.crt"], record.Data["operator.key"] = []byte("own certificate"), []byte("own key")
	w.Put(record)
	pass = w.Call(r.EnsureCreated)
	session.Cert, session.Key = "own certificate", "own key"
	testenv.Equal(t, "session of an operator with a certificate of its own", &session, pass.Access)
	testenv.Equal(t, "its probe", target, w.Probes.Target)
}

func TestEnsureCreatedSaysWhetherToConnect(t *testing.T) {
	type session struct {
		MayStay, Answers bool
		Addresses        []string
	}
	observe := func(_ *tt.World, pass tt.Pass) session {
		return session{!pass.Unreachable, pass.Access != nil, pass.HostAddresses}
	}
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[session]{
		"first answer": {
			Reason: "Later resources can work inside the tenant, and learn what its host resolves to.",
			Given: func(w *tt.World) {
				w.Addressed()
				w.Hold(v1alpha1.ConditionControlPlaneAvailable)
				w.Probes.Result.Addresses = "192.0.2.10 2001:db8::1"
			},
			Want:  tt.Result{Writes: created, Conditions: both("True Available")},
			State: session{true, true, []string{"192.0.2.10", "2001:db8::1"}},
		},
		"firewall": {
			Reason: "The session goes by the Service, and not by the advertised address.",
			Given:  (*tt.World).Running,
			Then:   func(w *tt.World) { w.Probes.Result.Advertised = "it gives no answer" },
			Want:   tt.Result{Conditions: tt.Conditions{"EndpointReachable": "False EndpointUnreachable"}},
			State:  session{true, true, []string{tt.HostAddress}},
		},
		"probe under way": {
			Reason: "An open session stays, but nothing new is handed to it.",
			Given:  (*tt.World).Running,
			Then:   func(w *tt.World) { w.Probes.Pending = true },
			State:  session{MayStay: true},
		},
		"API server stops answering": {
			Reason: "What the session knew must not vouch for the tenant.",
			Given:  (*tt.World).Running,
			Then:   func(w *tt.World) { w.Probes.Result.Service = "it gives no answer" },
			Want:   tt.Result{Conditions: tt.Conditions{"KubeconfigReady": "False APIUnreachable"}},
		},
		"pods lost": {
			Reason: "There is nothing to be connected to.",
			Given:  (*tt.World).Running,
			Then: func(w *tt.World) {
				w.Set(v1alpha1.ConditionControlPlaneAvailable, metav1.ConditionFalse, v1alpha1.ReasonUnavailablePods)
			},
			Want: tt.Result{Conditions: both("Unknown UnavailablePods")},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[state]{
		"running tenant": {
			Reason: "The Secret, its name in the status and the probe all go.",
			Given:  func(w *tt.World) { w.Running(); w.Call(newResource(w).EnsureCreated); w.Terminating() },
			Want:   tt.Result{Writes: []string{"delete Secret demo-ID-kubeconfig"}},
		},
		"someone else's Secret": {
			Reason: "Berth removes only what it made.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Put(&corev1.Secret{ObjectMeta: key.KubeconfigSecret(w.Tenant)})
				w.Terminating()
			},
		},
		"never started": {Reason: "Deletion succeeds where creation never ran.", Given: (*tt.World).Terminating},
	})
}
