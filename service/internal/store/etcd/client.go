package etcd

import (
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/postgres"
)

const callTimeout = 5 * time.Second

type connection struct {
	name string
	// proxy is the host and port of the store's proxy.
	proxy  string
	access Access
	client *clientv3.Client
	pins   pins
	// An etcd has tls, and a PostgreSQL store has database.
	tls      *tls.Config
	database *postgres.Database
}

func (c *connection) close() {
	if c.database != nil {
		_ = c.database.Close() // It reports only that it was closed.
	}
	_ = c.client.Close() // So does this.
}

func (c *connection) Access() Access { return c.access }

// Dial returns a client that connects when it is first used, and again after each failure.
func Dial(endpoints []string, config *tls.Config, options ...grpc.DialOption) (*clientv3.Client, error) {
	// gRPC's own backoff grows to minutes, and would hide that a store is back.
	reconnect := backoff.Config{BaseDelay: 200 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * time.Second}
	client, err := clientv3.New(clientv3.Config{
		Endpoints:            endpoints,
		TLS:                  config,
		DialKeepAliveTime:    10 * time.Second,
		DialKeepAliveTimeout: callTimeout,
		DialOptions:          append(options, grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 3 * time.Second})),
		Logger:               zap.NewNop(),
	})
	return client, microerror.Mask(err)
}

// do runs an idempotent operation under the deadline, and gives its error a class.
func (c *connection) do(ctx context.Context, operation func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	err := operation(ctx)
	// A change to any user fails the requests that are in flight.
	for errors.Is(err, rpctypes.ErrAuthOldRevision) && ctx.Err() == nil {
		err = operation(ctx)
	}
	_, classed := errors.AsType[*chain.Error](err)
	switch {
	case err == nil || classed:
		return err
	case errors.Is(err, rpctypes.ErrPermissionDenied), errors.Is(err, rpctypes.ErrUserEmpty), errors.Is(err, rpctypes.ErrUserNotFound):
		return chain.Invalid(v1alpha1.ReasonInvalidCredentials,
			"DataStore %s does not take Berth's certificate for an administrator's (%w); run etcd with --client-cert-auth, and give that user the root role",
			c.name, err)
	case errors.Is(err, context.DeadlineExceeded), status.Code(err) == codes.DeadlineExceeded:
		return chain.Transient(v1alpha1.ReasonDataStoreUnavailable,
			"DataStore %s does not answer at %s", c.name, strings.Join(c.access.Endpoints, ", "))
	default:
		return chain.Transient(v1alpha1.ReasonDataStoreUnavailable, "DataStore %s: %w", c.name, err)
	}
}

// unless drops err if it only says that the work is done already.
func unless(err, done error) error {
	if errors.Is(err, done) {
		return nil
	}
	return err
}
