package inside

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

var errInterrupted = errors.New("interrupted")

// Explain turns the error of a request to the tenant into one that names the cause and is safe to print. Explain(nil) is nil.
func (c *Client) Explain(err error) error {
	status, refused := errors.AsType[*apierrors.StatusError](err)
	untrusted, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	tooLong, cutOff := errors.AsType[*http.MaxBytesError](err)
	failed, unanswered := errors.AsType[*url.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return errInterrupted
	case refused:
		code, message := int(status.ErrStatus.Code), status.ErrStatus.Message
		if apierrors.IsUnexpectedServerError(err) {
			message = http.StatusText(code)
		}
		return fmt.Errorf("the tenant's API server answered %d: %s", code, excerpt.Of(terminal.Line(message), 1000))
	case unverified:
		return fmt.Errorf("cannot trust the tenant at %s: %w; check that this address leads to the tenant", c.Access.Server, untrusted.Err)
	case cutOff:
		return fmt.Errorf("the tenant's API server answered with more than %d bytes", tooLong.Limit)
	case unanswered:
		return fmt.Errorf("cannot reach the tenant at %s: %w; %s", c.Access.Server, failed.Err, c.advice)
	default:
		// The decoder's error may quote the answer, and that may be a Secret.
		return fmt.Errorf("%s does not answer as a Kubernetes API server", c.Access.Server)
	}
}

// Discard deletes an object, if it exists. It outlives ctx, so that an interrupted command still takes back what it made.
func (c *Client) Discard(ctx context.Context, remove func(context.Context, string, metav1.DeleteOptions) error, name string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
	defer cancel()
	return c.Explain(client.IgnoreNotFound(remove(ctx, name, metav1.DeleteOptions{})))
}
