package storeproxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/server"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/postgres"
	"berth.dev/berth/service/internal/telemetry/logging"
)

type settings struct {
	listen, healthListen, files string
	endpoints                   []string
	postgres, debug             bool
}

// NewCommand returns "berth store-proxy".
func NewCommand() *cobra.Command {
	var s settings
	command := &cobra.Command{
		Use:    "store-proxy",
		Short:  "Serve a store to its tenants' API servers",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if s.files == "" || s.postgres == (len(s.endpoints) > 0) {
				return errors.New("--files must name the folder with the certificates, and either --endpoints or --postgres the store")
			}
			logger, err := logging.Install(command.OutOrStdout(), s.debug)
			if err != nil {
				return err
			}
			// A request passes through several goroutines. With fewer threads than cores, fewer of those steps have to wake one.
			runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0)/2, 1))
			return s.run(log.IntoContext(command.Context(), logger))
		},
	}
	flags := command.Flags()
	flags.StringVar(&s.listen, "listen", ":2379", "the address for API servers and other proxies")
	flags.StringVar(&s.healthListen, "health-listen", ":8080", "the address of /healthz and /readyz")
	flags.StringVar(&s.files, "files", "", "the folder with proxy.crt, proxy.key and proxy-ca.crt for clients and other proxies, and the same three for etcd")
	flags.StringSliceVar(&s.endpoints, "endpoints", nil, "the store's members, as https://host:port")
	flags.BoolVar(&s.postgres, "postgres", false, "use the database in the file url of that folder, verified by store-ca.crt unless that is empty")
	flags.BoolVar(&s.debug, "debug", false, "log more")
	return command
}

// tls reads a pair again for each handshake, and its CA once.
func (s settings) tls(name string) transport.TLSInfo {
	path := filepath.Join(s.files, name)
	return transport.TLSInfo{CertFile: path + ".crt", KeyFile: path + ".key", TrustedCAFile: path + "-ca.crt", MinVersion: tls.VersionTLS12, Logger: zap.NewNop()}
}

func (s settings) open() (*clientv3.Client, io.Closer, error) {
	if s.postgres {
		url, urlErr := os.ReadFile(filepath.Join(s.files, "url"))
		ca, caErr := os.ReadFile(s.tls("store").TrustedCAFile)
		config, err := postgres.ParseConfig(url, ca)
		if err := cmp.Or(urlErr, caErr, err); err != nil {
			return nil, nil, err
		}
		database, err := postgres.Open(config)
		if err != nil {
			return nil, nil, err
		}
		database.Maintain()
		return database.Client, database, nil
	}
	asAdmin, err := s.tls("store").ClientConfig()
	if err != nil {
		return nil, nil, err
	}
	// Without fixed windows, gRPC would take in up to 16 MiB for each watch whose client is slow.
	store, err := etcd.Dial(s.endpoints, asAdmin, grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(16*windowBytes))
	return store, store, err
}

func (s settings) run(ctx context.Context) error {
	serving, servingErr := s.tls("proxy").ServerConfig()
	peer, peerErr := s.tls("proxy").ClientConfig()
	if err := errors.Join(servingErr, peerErr); err != nil {
		return err
	}
	store, closer, err := s.open()
	if err != nil {
		return err
	}
	defer func() { _ = closer.Close() }()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listen)
	if err != nil {
		return err
	}
	proxy := New(Config{Store: store, Serving: serving, Peer: peer})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return proxy.Serve(ctx, listener) })
	group.Go(func() error { return server.Serve(ctx, s.healthListen, server.Handler(nil, nil, proxy.Ready)) })
	return group.Wait()
}
