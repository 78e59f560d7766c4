package dashboard

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/spf13/cobra"
	"golang.org/x/time/rate"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/cli/internal/fleetpage"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// sharing holds the flags of a page that a team shares.
type sharing struct {
	on, plain                  bool
	address, certFile, keyFile string
}

func (s *sharing) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&s.on, "shared", false, "Show each viewer what the viewer's own bearer token may list")
	flags.StringVar(&s.address, "address", "127.0.0.1", "With --shared, the IP address to serve on; empty means all")
	flags.StringVar(&s.certFile, "tls-cert-file", "", "With --shared, the certificate to serve with (default: a self-signed one)")
	flags.StringVar(&s.keyFile, "tls-key-file", "", "The key of --tls-cert-file")
	flags.BoolVar(&s.plain, "plain-http", false, "With --shared, leave TLS to a proxy in front")
}

func (s *sharing) check(cmd *cobra.Command) error {
	for _, name := range []string{"address", "tls-cert-file", "tls-key-file", "plain-http"} {
		if cmd.Flags().Changed(name) && !s.on {
			return usage.Errorf(cmd, "--%s needs --shared", name)
		}
	}
	switch {
	case s.address != "" && net.ParseIP(s.address) == nil:
		return usage.Errorf(cmd, "--address must be an IP address, not %q", s.address)
	case (s.certFile == "") != (s.keyFile == ""):
		return usage.Errorf(cmd, "--tls-cert-file and --tls-key-file go together")
	case s.plain && s.certFile != "":
		return usage.Errorf(cmd, "--plain-http uses no certificate; leave it or --tls-cert-file out")
	}
	return nil
}

func (s *sharing) serve(ctx context.Context, streams genericiooptions.IOStreams, listener net.Listener, board *fleetpage.Board, cluster *kube.Cluster) error {
	scheme := "http"
	if !s.plain {
		config, err := s.tlsConfig(ctx, streams.ErrOut)
		if err != nil {
			return err
		}
		scheme, listener = "https", tls.NewListener(listener, config)
	}
	seldom := &rate.Sometimes{Interval: 10 * time.Second}
	page := fleetpage.NewShared(board, cluster, func(err error) {
		seldom.Do(func() {
			fmt.Fprintln(streams.ErrOut, "Warning: cannot review a viewer:", terminal.Line(cluster.Explain(err).Error()))
		})
	})
	fmt.Fprintf(streams.Out, "%s://%s/\n", scheme, listener.Addr())
	return fleetpage.Serve(ctx, listener, page)
}

// tlsConfig offers no HTTP/2, so that the limit on connections is also one on requests.
func (s *sharing) tlsConfig(ctx context.Context, progress io.Writer) (*tls.Config, error) {
	if s.certFile != "" {
		log.SetLogger(funcr.New(func(_, line string) { fmt.Fprintln(progress, line) }, funcr.Options{}))
		files, err := certwatcher.New(s.certFile, s.keyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot use --tls-cert-file and --tls-key-file: %w", err)
		}
		go func() { _ = files.Start(ctx) }() // It fails only if the files, just read, cannot be watched. Their certificate then stays.
		return &tls.Config{GetCertificate: files.GetCertificate}, nil
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	return &tls.Config{Certificates: []tls.Certificate{pair}}, err
}
