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
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/util/version"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/postgres"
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
		_, err := c.client.UserAddWithOptions(ctx, RootUser, "", &clientv3.UserAddOptions{NoPassword: true})
		if unless(err, rpctypes.ErrUserAlreadyExist) != nil {
			return err
		} else if _, err := c.client.UserGrantRole(ctx, RootUser, RootUser); err != nil {
			return err
		}
		_, err = c.client.AuthEnable(ctx)
		return err
	})
}

func (c *connection) Check(ctx context.Context) (release string, err error) {
	if c.database != nil {
		return c.checkPostgres(ctx)
	}
	err = c.do(ctx, func(ctx context.Context) (err error) {
		release, err = c.checkEtcd(ctx)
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

func (c *connection) checkPostgres(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	switch release, err := c.database.Check(ctx); {
	case err == nil:
		return release, nil
	case postgres.Refused(err):
		return "", chain.Invalid(v1alpha1.ReasonInvalidCredentials, "PostgreSQL refuses the url of DataStore %s: %w; correct it in the Secret", c.name, err)
	case errors.Is(err, postgres.ErrUnsuitable):
		return "", chain.Invalid(v1alpha1.ReasonUnsuitableStore, "DataStore %s: %w", c.name, err)
	default:
		return "", chain.Transient(v1alpha1.ReasonDataStoreUnavailable, "DataStore %s does not answer at %s: %w", c.name, c.access.Endpoints[0], err)
	}
}

func (c *connection) checkEtcd(ctx context.Context) (string, error) {
	if auth, err := c.client.AuthStatus(ctx); err != nil {
		return "", err
	} else if !auth.Enabled {
		return "", c.unsuitable("auth is off, so any client with a certificate could read every tenant's data; add the user root and run etcdctl auth enable")
	}
	// Only a user with the root role may ask this, and only a quorum answers it.
	if _, err := c.client.RoleList(ctx); err != nil {
		return "", err
	}
	status, err := maintenance(c.client).Status(ctx, &etcdserverpb.StatusRequest{})
	if err != nil {
		return "", rpctypes.Error(err)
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
