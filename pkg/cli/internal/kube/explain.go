package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// InstallCommand installs Berth from a copy of its source.
const InstallCommand = "helm install berth helm/berth -n berth-system --create-namespace --set image.repository=YOUR_REGISTRY/berth"

var admissionDenial = regexp.MustCompile(`(?s)ValidatingAdmissionPolicy '[^']*' (?:with binding '[^']*' )?denied request: (.+)`)

// fullNamespace matches the refusal by the ResourceQuota that keeps a policy's maxTenants.
var fullNamespace = regexp.MustCompile(`exceeded quota: berth-(\S+)-max-tenants-\w+,.* limited: \S+=(\d+)`)

// Explain turns a request's error into one that names the cause and the next step.
// Explain(nil) is nil.
func (c *Cluster) Explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust the cluster at %s: %w; check the server and certificate authority in your kubeconfig", c.Server, untrusted.Err)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the cluster at %s: %w; check that it runs, and that --kubeconfig and --context name the right one", c.Server, failed.Err)
	}
	if denial := admissionDenial.FindStringSubmatch(err.Error()); denial != nil {
		return c.denied(denial[1])
	}
	if full := fullNamespace.FindStringSubmatch(err.Error()); full != nil {
		return fmt.Errorf("TenantPolicy %s does not allow a further tenant in this namespace (maxTenants: %s); delete one, or ask the platform's admin for more",
			full[1], full[2])
	}
	switch {
	case NotServed(err):
		return fmt.Errorf("the cluster at %s does not have Berth installed; choose another with --context, or run: %s", c.Server, InstallCommand)
	case apierrors.IsNotFound(err) && details(err).Kind == "namespaces":
		name := details(err).Name
		return fmt.Errorf("namespace %q does not exist; choose another with -n, or run: %s", name, c.Kubectl("create", "namespace", name))
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s does not accept your credentials; log in again, or choose another with --context", c.Server)
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "User "):
		// Admission also answers Forbidden, and no role cures that.
		return fmt.Errorf("%w; ask the cluster's administrator for a role that allows it", err)
	}
	return err
}

// denied is the error for what an admission policy says.
func (c *Cluster) denied(message string) error {
	if !strings.Contains(message, PolicyKind.Kind) {
		return errors.New(message)
	}
	return fmt.Errorf("%s\nSee the namespace's rules and templates with: %s", message, c.Berth("policy", "-n", c.Namespace))
}

// NotServed reports whether err says that the server lacks a whole kind, not just one object.
func NotServed(err error) bool {
	return apierrors.IsNotFound(err) && (apierrors.IsUnexpectedServerError(err) || details(err).Name == "")
}

// Replaced reports whether a patch that holds a UID, and no resourceVersion, has met another object of the same name.
func Replaced(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsInvalid(err) && strings.Contains(err.Error(), "metadata.uid")
}

func details(err error) metav1.StatusDetails {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		return *status.ErrStatus.Details
	}
	return metav1.StatusDetails{}
}
