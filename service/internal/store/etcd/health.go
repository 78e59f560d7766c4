package etcd

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"k8s.io/apimachinery/pkg/util/version"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
)

const (
	rootUser = "root"
	// probeUser has a tenant's kind of role, on a prefix that holds nothing.
	probeUser   = "berth-probe"
	probePrefix = "berth/v1/probe/"
)

var oldestVersion = version.MustParseGeneric("3.5.17")

func (c *connection) EnableAuth(ctx context.Context) error {
	return c.do(ctx, func(ctx context.Context) error {
		if status, err := c.client.AuthStatus(ctx); err != nil || status.Enabled {
			return err
		}
		if err := c.markOrigin(ctx); err != nil {
			return err
		}
		if err := c.addUser(ctx, rootUser, rootUser, probePrefix); err != nil {
			return err
		}
		_, err := c.client.AuthEnable(ctx)
		return err
	})
}

func (c *connection) Check(ctx context.Context) (release string, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		status, err := c.client.AuthStatus(ctx)
		if err != nil {
			return err
		}
		if !status.Enabled {
			return c.unsuitable("auth is off, so tenants could read each other's data; add the user root and run etcdctl auth enable")
		}
		if err := c.addUser(ctx, probeUser, probeUser, probePrefix); err != nil {
			return err
		}
		release, err = c.probeAsTenant(ctx)
		return err
	})
	if err != nil && chain.Classify(err).Class == chain.ClassTransient {
		// gRPC reports a refused or untrusted connection as a plain timeout.
		if cause := c.handshake(ctx); cause != nil {
			err = fmt.Errorf("%w: %w", err, cause)
		}
	}
	return release, err
}

// probeAsTenant does what an API server will, on a new connection and with no more rights.
func (c *connection) probeAsTenant(ctx context.Context) (string, error) {
	config, err := clientTLS(c.tls.RootCAs, c.access.ClientCA, pki.Pair{}, probeUser)
	if err != nil {
		return "", err
	}
	tenant, err := Dial(c.access.Endpoints, config)
	if err != nil {
		return "", err
	}
	defer func() { _ = tenant.Close() }()

	if _, err := tenant.Get(ctx, probePrefix); err != nil {
		return "", err
	}
	if _, err := tenant.Get(ctx, idKey("")); err == nil {
		return "", c.unsuitable("a client with a tenant's rights can read other keys; name etcd's own members and no proxy, and give the user " +
			probeUser + " no other role")
	} else if !errors.Is(err, rpctypes.ErrPermissionDenied) {
		return "", err
	}
	status, err := maintenance(tenant).Status(ctx, &etcdserverpb.StatusRequest{})
	if err = rpctypes.Error(err); err != nil {
		if unless(err, rpctypes.ErrPermissionDenied) == nil {
			return "", c.unsuitable("this release tells its status only to root, which turns off API server features; use etcd 3.6.17 or newer")
		}
		return "", err
	}
	if have, err := version.ParseGeneric(status.Version); err != nil || have.LessThan(oldestVersion) {
		return "", c.unsuitable(fmt.Sprintf("it runs etcd %s, and Kubernetes needs %s or newer", status.Version, oldestVersion))
	}
	if isFull(status) {
		return "", chain.Waiting(v1alpha1.ReasonStoreFull, "DataStore %s has reached its size limit, and takes no writes until there is room again", c.name)
	}
	if len(status.Errors) > 0 {
		return "", fmt.Errorf("etcd reports %s", strings.Join(status.Errors, "; "))
	}
	return status.Version, nil
}

func (c *connection) unsuitable(why string) error {
	return chain.Invalid(v1alpha1.ReasonUnsuitableStore, "DataStore %s cannot hold tenants: %s", c.name, why)
}

func (c *connection) handshake(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	conn, err := (&tls.Dialer{Config: c.tls}).DialContext(ctx, "tcp", strings.TrimPrefix(c.access.Endpoints[0], "https://"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	// In TLS 1.3, a server's refusal of the client's certificate comes with the first read.
	deadline, _ := ctx.Deadline()
	_ = conn.SetReadDeadline(deadline) // The read fails too, if this does.
	_, err = conn.Read(make([]byte, 1))
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return fmt.Errorf("it refuses Berth's certificate (%w); add ca.crt to etcd's --trusted-ca-file", err)
	}
	return nil
}
