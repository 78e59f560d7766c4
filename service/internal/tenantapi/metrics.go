package tenantapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/kube/owned"
)

const (
	metricsTimeout = 10 * time.Second
	// maxMetricsBytes counts what is left after decompression.
	maxMetricsBytes = 32 << 20
)

// ErrNotConnected says that the operator has no session with a tenant, as with one that is stopped or does not serve.
var ErrNotConnected = errors.New("the tenant is not connected")

// ReadMetrics hands the /metrics page of one of a connected tenant's API servers to read. Whatever
// answers at address must prove that it is the tenant's. A read past the limit of size or time fails.
func (s *Sessions) ReadMetrics(ctx context.Context, tenant types.NamespacedName, address string, read func(io.Reader) error) error {
	current := s.session(tenant)
	if current == nil {
		return ErrNotConnected
	}
	ctx, cancel := context.WithTimeout(ctx, metricsTimeout)
	defer cancel()

	// The session's own connection leads to any pod behind the Service, and HTTP/2 would buffer megabytes of the page.
	transport, err := newTransport(current.access.CA, current.access.Cert, current.access.Key)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+"/metrics", nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", owned.Manager)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return errors.New(explain(err))
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	err = read(http.MaxBytesReader(nil, response.Body, maxMetricsBytes))
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return fmt.Errorf("its metrics are longer than %d MiB", maxMetricsBytes>>20)
	}
	return err
}
