package addons

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/tenantapi"
)

func TestAddonsRunning(t *testing.T) {
	present := func(w *tt.World, _ tt.Pass) bool {
		return meta.FindStatusCondition(w.Tenant.Status.Conditions, v1alpha1.ConditionAddonsRunning) != nil
	}
	running := func(state string) tt.Result { return tt.Result{Conditions: tt.Conditions{"AddonsRunning": state}} }
	short := func(set string, severity tenantapi.Severity) func(*tt.World) {
		return func(w *tt.World) {
			w.Tenants.Outcomes[set] = tenantapi.Outcome{Shortfall: tenantapi.Shortfall{Severity: severity, Message: "A workload of " + set + " does not run"}}
		}
	}
	joined := (*tt.World).Joined

	tt.Run(t, afterBootstrap, present, tt.Cases[bool]{
		"a manifest's workload": {
			Reason: "It is counted with Berth's own three.",
			Given:  joined,
			Then: func(w *tt.World) {
				w.Tenant.Spec.Addons.Manifests = []v1alpha1.ManifestSource{{ConfigMapName: "cni"}}
				w.Put(&corev1.ConfigMap{
					ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "cni"},
					Data:       map[string]string{"a": "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: cni}}"},
				})
			},
			Want:  tt.Result{Conditions: tt.Conditions{"AddonsReady": "True Available", "AddonsRunning": "True Available"}},
			State: true,
			Says:  []string{"Each of the 4 workloads"},
		},
		"pods starting": {
			Reason: "No failure is not yet running.", Given: joined, Then: short("addons", tenantapi.Starting), Want: running("False RollingOut"), State: true,
		},
		"pods refused": {
			Reason: "No pod is no success.", Given: joined, Then: short("addons", tenantapi.Refused), Want: running("False UnavailablePods"), State: true,
		},
		"a cause and its effect": {
			Reason: "CoreDNS finds no node because the CNI fails, so the CNI is named.",
			Given:  joined,
			Then: func(w *tt.World) {
				short("addons", tenantapi.Unscheduled)(w)
				short("manifests", tenantapi.Failing)(w)
			},
			Want:  running("False UnavailablePods"),
			State: true,
			Says:  []string{"A workload of manifests does not run."},
		},
		"tunnel without an address": {
			Reason: "An addon that is wanted and not even rendered does not run.",
			Given:  joined,
			Then:   func(w *tt.World) { w.Tenant.Status.Tunnel.Host = "" },
			Want:   running("False NoExternalEndpoint"),
			State:  true,
		},
		"source missing": {
			Reason: "Its workloads are not known.",
			Given:  joined,
			Then:   func(w *tt.World) { w.Tenant.Spec.Addons.Manifests = []v1alpha1.ManifestSource{{ConfigMapName: "cni"}} },
			Want: tt.Result{
				Conditions: tt.Conditions{"AddonsReady": "False ManifestFailed", "AddonsRunning": "Unknown ManifestFailed"},
				Errors:     []string{"invalid ManifestFailed"},
			},
			State: true,
		},
		"addon refused": {
			Reason: "It has not been seen to run.",
			Given:  joined,
			Then: func(w *tt.World) {
				w.Tenants.Outcomes["addons"] = tenantapi.Outcome{Failure: "refused", Refused: true}
			},
			Want: tt.Result{
				Conditions: tt.Conditions{"AddonsReady": "False ApplyFailed", "AddonsRunning": "Unknown ApplyFailed"}, Errors: []string{"waiting ApplyFailed"},
			},
			State: true,
		},
		"operator restarted": {Reason: "What held stands until the first answer.", Given: joined, Then: func(w *tt.World) { w.Tenants.Pending = true }, State: true},
		"last node gone":     {Reason: "Nothing could run.", Given: joined, Then: func(w *tt.World) { w.Tenants.Run() }},
		"all turned off": {
			Reason: "There is nothing to claim.",
			Given:  joined,
			Then: func(w *tt.World) {
				addons, off := &w.Tenant.Spec.Addons, v1alpha1.Switch{Enabled: new(false)}
				addons.CoreDNS.Switch, addons.KubeProxy.Switch, addons.Konnectivity = off, off, off
				w.Tenant.Status.Tunnel = v1alpha1.TunnelStatus{}
			},
		},
	})
}

func TestManifestThatAWebhookGuards(t *testing.T) {
	guarded := func(stage func(*tt.World)) func(*tt.World) {
		return func(w *tt.World) {
			stage(w)
			w.Tenants.Outcomes["manifests"] = tenantapi.Outcome{Refused: true, Guarded: "Widget one", Failure: "Widget one waits for a webhook"}
		}
	}
	tt.Run(t, afterBootstrap, func(*tt.World, tt.Pass) bool { return true }, tt.Cases[bool]{
		"no node": {
			Reason: "That is a wait, and no fault.", Given: guarded((*tt.World).Running), State: true,
			Want: tt.Result{Conditions: addonsReady("False NoNodes")}, Says: []string{"Waiting for a node", "Widget one"},
		},
		"a node": {
			Reason: "The webhook may yet start, so nothing has stalled.", Given: guarded((*tt.World).Joined), State: true,
			Want: tt.Result{Conditions: tt.Conditions{"AddonsReady": "False WebhookUnavailable", "AddonsRunning": "Unknown ApplyFailed"}},
		},
	})
}
