package tenant

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

// ofAnotherRelease returns a tenant with a Node, whose two Deployments are not as this Berth renders them. It has not seen them yet.
func ofAnotherRelease(t *testing.T, without ...string) *simulation {
	s := newSimulation(t)
	s.Joined()
	s.converge()
	for _, name := range []metav1.ObjectMeta{key.Object(s.Tenant), key.Tunnel(s.Tenant)} {
		deployment := &appsv1.Deployment{ObjectMeta: name}
		s.Find(deployment)
		deployment.Annotations[apply.DigestAnnotation], deployment.Spec.Template.Annotations[key.TemplateAnnotation] = "earlier", "earlier"
		deployment.Spec.Template.Spec.Containers[0].Command = []string{"earlier", "--client-ca-file=" + key.Path(key.CA+".crt")}
		for _, annotation := range without {
			delete(deployment.Annotations, annotation)
			delete(deployment.Spec.Template.Annotations, annotation)
		}
		s.Put(deployment)
	}
	s.runPods()
	s.restart()
	return s
}

func of020(t *testing.T) *simulation {
	s := ofAnotherRelease(t, "berth.dev/inputs", key.StoreAnnotation)
	s.Put(s.KeyringOf020())
	s.Tenant.Status.Components.Revision = 2
	return s
}

func upgradedFrom020(t *testing.T) *simulation {
	s := of020(t)
	s.converge()
	return s
}

// kept names the Deployments that still have the other release's pods.
func (s *simulation) kept() string {
	var kept []string
	for i, name := range []metav1.ObjectMeta{key.Object(s.Tenant), key.Tunnel(s.Tenant)} {
		if deployment := (&appsv1.Deployment{ObjectMeta: name}); s.Find(deployment) && deployment.Spec.Template.Spec.Containers[0].Command[0] == "earlier" {
			kept = append(kept, []string{"control plane", "tunnel"}[i])
		}
	}
	return strings.Join(kept, ", ")
}

func TestPodsOfAnotherReleaseStayUntilTheirInputsChange(t *testing.T) {
	const both = "control plane, tunnel"
	for name, c := range map[string]struct {
		change func(*simulation)
		// A tenant of 0.2.0 has its pods replaced all together.
		kept, keptOf020 string
	}{
		"nothing":                {func(*simulation) {}, both, both},
		"protection":             {func(s *simulation) { s.Tenant.Spec.DeletionProtection = true }, both, both},
		"a slightly lower quota": {func(s *simulation) { s.Tenant.Spec.DataStore.Quota = new(resource.MustParse("400Mi")) }, both, both},
		"half a year":            {func(s *simulation) { s.Now = s.Now.AddDate(0, 6, 0) }, both, both},
		"the Corefile":           {func(s *simulation) { s.Tenant.Spec.Addons.CoreDNS.ExtraCorefile = "example.com {\n}" }, both, ""},
		"a deleted tunnel":       {func(s *simulation) { s.Remove(&appsv1.Deployment{ObjectMeta: key.Tunnel(s.Tenant)}) }, "control plane", ""},
		"repaired agents":        {func(s *simulation) { s.Tenants.Outcomes["addons"] = tenantapi.Outcome{Rendered: true} }, both, ""},
		"a flag": {func(s *simulation) {
			s.Tenant.Spec.ControlPlane.Scheduler.ExtraArgs = []v1alpha1.Arg{{Name: "v", Value: "2"}}
		}, "", ""},
		"a name":               {func(s *simulation) { s.Tenant.Spec.Endpoint.ExtraSANs = []string{"other.example.com"} }, "tunnel", ""},
		"a revocation":         {func(s *simulation) { s.Tenant.Spec.Certificates.Rotation.Kubeconfigs = 1 }, "tunnel", ""},
		"renewed certificates": {func(s *simulation) { s.Now = s.Now.AddDate(0, 9, 0) }, "", ""},
		"a refresh": {func(s *simulation) {
			s.Tenant.Annotations = map[string]string{v1alpha1.RefreshComponentsAnnotation: "1"}
		}, "", ""},
		"a hibernation": {func(s *simulation) {
			s.Tenant.Spec.Hibernated = true
			s.converge()
			s.Tenant.Spec.Hibernated = false
		}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			for s, want := range map[*simulation]string{ofAnotherRelease(t): c.kept, of020(t): c.keptOf020} {
				started := len(s.pods)
				s.converge()
				testenv.Equal(t, "pods that the upgrade starts", nil, s.pods[started:])
				c.change(s)
				s.converge()
				testenv.Equal(t, "kept", want, s.kept())
				testenv.Equal(t, "phase", v1alpha1.TenantReady, s.Tenant.Status.Phase)
			}
		})
	}
}

func TestControlPlaneOf020AloneIsReplacedOnceTheProxyIsReady(t *testing.T) {
	s := upgradedFrom020(t)
	mountsOldKey := func() bool {
		files := &corev1.Secret{ObjectMeta: key.PodSecret(s.Tenant)}
		return s.Find(files) && len(files.Data[storekey.DirectClient+".key"]) > 0
	}
	testenv.Equal(t, "before", []any{"control plane, tunnel", true}, []any{s.kept(), mountsOldKey()})
	store, started := tt.DataStore(tt.StoreName, metav1.ConditionTrue), len(s.pods)
	store.Status.Conditions = append(store.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionProxyReady, Status: metav1.ConditionTrue})
	s.Put(store)
	s.converge()
	testenv.Equal(t, "after", []any{"tunnel", false, false, 1}, []any{s.kept(), mountsOldKey(), s.Context().Record.Direct(), len(s.pods) - started})
}

func TestChangeDuringTheUpgradeFrom020IsApplied(t *testing.T) {
	for name, change := range map[string]func(*simulation){
		"an edit": func(s *simulation) {
			s.Tenant.Spec.ControlPlane.Scheduler.ExtraArgs = []v1alpha1.Arg{{Name: "v", Value: "2"}}
		},
		"an edit only accepted": func(s *simulation) { s.Tenant.Generation++ },
		"certificates fall due": func(s *simulation) { s.Now = s.Now.AddDate(0, 9, 0) },
	} {
		s := of020(t)
		change(s)
		s.converge()
		testenv.Equal(t, name, "", s.kept())
	}
}

// Running tenants have these digests on their workloads.
func TestInputsAreTheSameInEveryRelease(t *testing.T) {
	tt.EachSample(t, func(t *testing.T, name string, w *tt.World) {
		testenv.Golden(t, "inputs-"+name+".yaml", strings.Fields(string(w.Context().Pins().All)))
	})
}

func TestKubeconfigWorksWithEveryPodWhileARepairReplacesThoseOf020(t *testing.T) {
	s := upgradedFrom020(t)
	first := s.admin()
	s.lagging, s.Tenants.Outcomes["addons"] = true, tenantapi.Outcome{Rendered: true}
	s.converge()
	testenv.Equal(t, "the kubeconfig while a pod does not know the client CA", first.Cert, s.admin().Cert)
}

func TestKeysOfBerth020(t *testing.T) {
	s := upgradedFrom020(t)
	first := s.admin()
	type state struct {
		FirstWorks, Verifies bool
		Rotating, Kubelets   string
	}
	check := func(when string, want state) {
		t.Helper()
		s.converge()
		testenv.Equal(t, when, want, state{
			s.admits(first), s.apiServerFlag("kubelet-certificate-authority") != "",
			s.reason(v1alpha1.ConditionRotating), s.reason(v1alpha1.ConditionKubeletsVerified),
		})
		testenv.Equal(t, when+", the published kubeconfig works", true, s.admits(s.admin()))
	}
	testenv.Equal(t, "the admin's certificate after the upgrade", s.KeyringOf020().Data["admin.crt"], first.Cert)
	check("after the upgrade", state{true, false, "", "SelfSignedKubelets"})

	s.lagging, s.Tenant.Spec.Certificates.Rotation.Kubeconfigs = true, 1
	s.converge()
	testenv.Equal(t, "the kubeconfig while a pod does not know the client CA", first, s.admin())
	s.lagging = false
	check("after a revocation", state{true, false, "NotRevocable", "SelfSignedKubelets"})

	s.Tenant.Spec.Certificates.Rotation.CA = 1
	check("while the node has not moved", state{true, false, "WaitingForNodes", "SelfSignedKubelets"})
	s.moveNode()
	check("after a rotation", state{false, true, "Rotated", "Available"})
	testenv.Equal(t, "kubeconfigs of the cluster CA", "", s.Tenant.Status.Certificates.Rotation.ClusterCAKubeconfigs)
}

func TestTenantRunsOnWithAFlagThatIsNowRefused(t *testing.T) {
	s := newSimulation(t)
	s.Tenant.Spec.ControlPlane.APIServer.ExtraArgs = []v1alpha1.Arg{{Name: "tls-sni-cert-key", Value: "/a.crt,/a.key"}}
	s.Running()
	s.converge()
	testenv.Equal(t, "the flag of its pods", "/a.crt,/a.key", s.apiServerFlag("tls-sni-cert-key"))
	testenv.Equal(t, "it is Ready", true, meta.IsStatusConditionTrue(s.Tenant.Status.Conditions, v1alpha1.ConditionReady))
	testenv.Says(t, meta.FindStatusCondition(s.Tenant.Status.Conditions, v1alpha1.ConditionStalled).Message, "Berth owns --tls-sni-cert-key", "runs on")
}
