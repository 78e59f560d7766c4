//go:build e2e

package management_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

const assignedUser = 1000690000

const userAssigner = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: users}
webhooks:
  - name: users.example.com
    clientConfig: {url: %q, caBundle: %s}
    namespaceSelector: {matchLabels: {pod-security.kubernetes.io/enforce: restricted}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
    sideEffects: None
    admissionReviewVersions: [v1]
`

// assignUser simulates OpenShift's restricted-v2: it refuses a pod that names a user or a group for its volumes, and gives any other both.
func assignUser(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID}
	if pod := string(review.Request.Object.Raw); !strings.Contains(pod, `"runAsUser"`) && !strings.Contains(pod, `"fsGroup"`) {
		review.Response.Allowed, review.Response.PatchType = true, new(admissionv1.PatchTypeJSONPatch)
		review.Response.Patch = fmt.Appendf(nil, `[{"op": "add", "path": "/spec/securityContext/runAsUser", "value": %[1]d},
			{"op": "add", "path": "/spec/securityContext/fsGroup", "value": %[1]d}]`, assignedUser)
	}
	_ = json.NewEncoder(w).Encode(review)
}

// TestPlatforms simulates OpenShift's admission and a load balancer. It comes last, since it leaves the chart's values changed.
func TestPlatforms(t *testing.T) {
	url, ca := e2e.ServeTLS(t, http.HandlerFunc(assignUser))
	e2e.Apply(t, userAssigner, url, base64.StdEncoding.EncodeToString(ca))
	defer e2e.Kubectl(t, "delete", "mutatingwebhookconfiguration", "users")
	e2e.Must(t, e2e.UpgradeChart("--reuse-values", "--set", "platform.assignedUserIDs=true,platform.loadBalancerOnNodes=true"))
	assigned := func(pods []corev1.Pod) (err error) {
		for _, pod := range pods {
			err = errors.Join(err, e2e.Same(assignedUser, *pod.Spec.SecurityContext.RunAsUser))
		}
		return errors.Join(err, e2e.Same(true, len(pods) > 0))
	}
	e2e.Eventually(t, "the operator and the store", func() error { return errors.Join(assigned(e2e.OperatorPods(t)), assigned(members(t))) })

	tenant := e2e.Create(t, e2e.Namespace(t, "platforms"), "blue", e2e.ForWorkers, on("management"), func(s *v1alpha1.TenantClusterSpec) {
		s.Endpoint = v1alpha1.Endpoint{Type: v1alpha1.EndpointLoadBalancer, ExternalTrafficPolicy: "Local", TunnelPort: 18132}
	})
	tenant.Await(t, "placed", func(s *v1alpha1.TenantCluster) error { return e2e.Same(true, s.Status.ID != "") })
	name := tenant.Service(t).Name
	for i, name := range []string{name, name + "-tunnel"} {
		service := &corev1.Service{ObjectMeta: e2e.Named(tenant.Namespace, name)}
		e2e.Eventually(t, "Service "+name, func() error { return e2e.Management.Get(t.Context(), client.ObjectKeyFromObject(service), service) })
		e2e.Must(t, e2e.Same("Local", service.Spec.ExternalTrafficPolicy))
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: e2e.Sandbox.LoadBalancerIP(i)}}
		e2e.Must(t, e2e.Management.Status().Update(t.Context(), service))
	}
	c := tenant.Enter(t)
	c.Join(t, e2e.Worker(t, "platforms", project.DefaultKubernetesVersion))
	port := c.Status.Endpoint.Port
	e2e.Must(t, errors.Join(assigned(e2e.Pods(t, c.Namespace, c.Labels())), e2e.Same(true, port >= 20000 && port < 30000)))
	c.Edit(t, `{"endpoint": {"port": 6443}}`)
	c.AwaitCondition(t, "Stalled=True/ValidationFailed", "6443 is its own API's")
	e2e.Must(t, e2e.Same(port, c.Service(t).Spec.Ports[0].Port))

	t.Log("a pod that is told to stop serves a load balancer that is slow to drop it")
	pod, direct := c.Pods(t)[0], c.Config(t)
	direct.Host, direct.ServerName = "https://"+pod.Status.PodIP+":6443", "kubernetes"
	e2e.Must(t, e2e.Management.Delete(t.Context(), &pod))
	time.Sleep(15 * time.Second)
	e2e.Must(t, e2e.Write(t, direct, "late", "and served"))
}
