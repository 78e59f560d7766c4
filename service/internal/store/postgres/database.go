// Package postgres serves, within the process, the part of etcd's API that Berth uses, from kine's log in a PostgreSQL database.
//
// kine's own server takes only transactions on one key, and lets writes commit out of the order of their revisions, so a watch that
// follows a list can miss one. So this package reads and compacts through kine, and makes the writes itself, one batch at a time.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/giantswarm/microerror"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/k3s-io/kine/pkg/drivers"
	"github.com/k3s-io/kine/pkg/drivers/generic"
	"github.com/k3s-io/kine/pkg/logstructured/sqllog"
	"github.com/sirupsen/logrus"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// maxReaders, with one connection that writes and one that listens, bounds a process's connections.
	maxReaders     = 6
	connectTimeout = 4 * time.Second
	retryInterval  = 500 * time.Millisecond
	// etcdVersion tells an API server which features it can use.
	etcdVersion = "3.6.0"
)

// errDown has no cause in it, since tenants get it.
var errDown = status.Error(codes.Unavailable, "the store's database does not answer")

// kine would log the keys of slow queries, in a format of its own.
func init() { logrus.SetOutput(io.Discard) }

// Database is one process's use of a database.
type Database struct {
	// Client is the store's administrator.
	Client *clientv3.Client

	config   Config
	lifetime context.Context
	end      context.CancelFunc
	running  sync.WaitGroup
	writes   chan *write
	feed     feed

	// These are set before opened is closed.
	opened  chan struct{}
	id      uint64
	dialect *generic.Generic
	log     *sqllog.SQLLog
}

// Open returns at once. The database is prepared as soon as it answers, and reached again after each failure.
func Open(config Config) (*Database, error) {
	d := &Database{config: config, writes: make(chan *write), opened: make(chan struct{}), feed: feed{watchers: map[*watcher]bool{}}}
	listener := bufconn.Listen(256 << 10)
	var err error
	d.Client, err = clientv3.New(clientv3.Config{Endpoints: []string{"http://postgres"}, Logger: zap.NewNop(), DialOptions: []grpc.DialOption{
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(pageBytes / 4), grpc.WithStaticConnWindowSize(4 * pageBytes),
	}})
	if err != nil {
		return nil, microerror.Mask(err)
	}
	d.lifetime, d.end = context.WithCancel(log.IntoContext(context.Background(), log.Log.WithValues("database", config.Address())))
	server := grpc.NewServer()
	pb.RegisterKVServer(server, kvServer{Database: d})
	pb.RegisterWatchServer(server, watchServer{Database: d})
	pb.RegisterLeaseServer(server, leaseServer{})
	pb.RegisterMaintenanceServer(server, statusServer{Database: d})
	context.AfterFunc(d.lifetime, server.Stop)
	d.running.Go(func() { _ = server.Serve(listener) }) // It ends only when it is stopped.
	d.running.Go(d.run)
	return d, nil
}

// Close ends every connection.
func (d *Database) Close() error {
	d.end()
	return d.Client.Close()
}

func (d *Database) run() {
	for d.prepare(d.lifetime) != nil {
		select {
		case <-d.lifetime.Done():
			return
		case <-time.After(retryInterval):
		}
	}
	close(d.opened)
	d.running.Go(d.writeBatches)
	d.repeat(retryInterval, "following the database", d.follow)
}

func (d *Database) prepare(ctx context.Context) (err error) {
	if d.id, _, err = d.inspect(ctx); err != nil {
		return err
	}
	pool := generic.ConnectionPoolConfig{MaxOpen: maxReaders, MaxIdle: maxReaders, MaxIdleTime: time.Minute}
	if d.dialect, err = generic.OpenDB(ctx, &d.running, "pgx", stdlib.GetConnector(*d.config.conn), pool, placeholders, nil); err != nil {
		return err
	}
	adapt(d.dialect)
	d.log = sqllog.New(d.dialect, &d.running, &drivers.Config{})
	return nil
}

// Check connects anew, makes the tables if there are none, and returns PostgreSQL's version. Its errors have the cause.
func (d *Database) Check(ctx context.Context) (version string, err error) {
	_, version, err = d.inspect(ctx)
	return version, err
}

func (d *Database) inspect(ctx context.Context) (id uint64, version string, err error) {
	conn, err := pgx.ConnectConfig(ctx, d.config.conn)
	// pgx reports each of its tries, such as one with TLS that the server does not offer. The server's own refusal is the cause.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return 0, "", refusal
	} else if err != nil {
		return 0, "", errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	defer hangUp(conn)
	id, err = ensureSchema(ctx, conn)
	version, _, _ = strings.Cut(conn.PgConn().ParameterStatus("server_version"), " ")
	return id, version, err
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // The socket is closed whatever it says.
}

// repeat calls work until the database is closed, and logs the first of each run of failures.
func (d *Database) repeat(interval time.Duration, what string, work func(context.Context) error) {
	var last string
	wait.UntilWithContext(d.lifetime, func(ctx context.Context) {
		if d.await(ctx) != nil {
			return
		}
		if err := work(ctx); err == nil {
			last = ""
		} else if ctx.Err() == nil && err.Error() != last {
			last = err.Error()
			log.FromContext(ctx).Info(what+" failed, and is tried again", "cause", last)
		}
	}, interval)
}

// await waits until the database has answered once.
func (d *Database) await(ctx context.Context) error {
	select {
	case <-d.opened:
		return nil
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}

func (d *Database) header(revision int64) *pb.ResponseHeader {
	return &pb.ResponseHeader{ClusterId: d.id, MemberId: d.id, Revision: revision}
}

// forClient passes on etcd's own errors, and hides PostgreSQL's.
func forClient(ctx context.Context, err error) error {
	switch _, own := status.FromError(err); {
	case own:
		return err
	case ctx.Err() != nil:
		return status.FromContextError(ctx.Err()).Err()
	default:
		return errDown
	}
}

type statusServer struct {
	pb.UnimplementedMaintenanceServer
	*Database
}

// Status gives no limit, since PostgreSQL does not know how much room its disk has.
func (s statusServer) Status(ctx context.Context, _ *pb.StatusRequest) (*pb.StatusResponse, error) {
	if err := s.await(ctx); err != nil {
		return nil, err
	}
	size, sizeErr := s.log.DbSize(ctx)
	revision, err := s.dialect.CurrentRevision(ctx)
	if err := cmp.Or(sizeErr, err); err != nil {
		return nil, forClient(ctx, err)
	}
	return &pb.StatusResponse{Header: s.header(revision), Version: etcdVersion, Leader: s.id, DbSize: size}, nil
}
