//go:build e2e

package workers_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

func TestAuthorizationWebhook(t *testing.T) {
	var broken atomic.Bool
	url, ca := e2e.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review authorizationv1.SubjectAccessReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || broken.Load() {
			http.Error(w, "simulated outage", http.StatusBadRequest)
			return
		}
		review.Status = authorizationv1.SubjectAccessReviewStatus{Allowed: review.Spec.User == "friend", Denied: review.Spec.User == "foe"}
		_ = json.NewEncoder(w).Encode(review)
	}))
	// Until the node has joined, no call reaches the webhook.
	c := e2e.Create(t, e2e.Namespace(t, "authorization"), "blue", e2e.ForWorkers, func(s *v1alpha1.TenantClusterSpec) {
		s.Authorization.Webhook = &v1alpha1.AuthorizationWebhook{URL: url, CertificateAuthority: string(ca)}
	}).Enter(t)
	c.Join(t, e2e.Worker(t, "authorization", project.DefaultKubernetesVersion))
	c.AwaitCondition(t, "AddonsRunning=True/Available")
	c.Kubectl(t, "create", "clusterrolebinding", "viewers", "--clusterrole=view", "--user=foe", "--user=viewer", "--user=latecomer")
	as := func(user string) error {
		_, err := c.Try(t, "", "get", "--raw=/api/v1/namespaces/default/pods", "--as", user)
		return err
	}
	e2e.Eventually(t, "the webhook and RBAC to allow", func() error { return errors.Join(as("friend"), as("viewer")) })
	e2e.Must(t, errors.Join(e2e.Refused(as("foe"), "Forbidden"), e2e.Refused(as("stranger"), "Forbidden")))

	broken.Store(true)
	e2e.Must(t, e2e.Refused(as("latecomer")))
	c.Kubectl(t, "run", "after", "--image", sandbox.PauseImage)
	c.Kubectl(t, "wait", "--for=condition=Ready", "pod/after", "--timeout=2m")
}
