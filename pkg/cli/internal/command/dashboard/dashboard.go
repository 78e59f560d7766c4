// Package dashboard is the dashboard command.
package dashboard

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/fleetpage"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	streams       genericiooptions.IOStreams
	kube          *kube.Flags
	allNamespaces bool
	selector      string
	port          int
	shared        sharing
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Serve a live, read-only page of the fleet",
		Long: "Serves a page of the fleet on 127.0.0.1 until interrupted, and prints its address. The page shows\n" +
			"what your own credentials may read. Anyone on this machine who has the address can see it.\n\n" +
			"With --shared it serves a team instead, as the chart does with dashboard.enabled. Each viewer gives a\n" +
			"bearer token of the management cluster, and sees only what that token may list.",
		Example: `  berth dashboard -A
  berth dashboard -n team -l tier=production --port 8090`,
		Args:              usage.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	c := &command{streams: streams, kube: kube.AddFlags(cmd)}
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "Show the tenants of every namespace")
	cmd.Flags().StringVarP(&c.selector, "selector", "l", "", "Show only tenants with these labels, such as tier=production")
	cmd.Flags().IntVar(&c.port, "port", 0, "The port to serve on (default: a free one)")
	c.shared.addFlags(cmd)
	cmd.RunE = c.run
	return cmd
}

func (c *command) run(cmd *cobra.Command, _ []string) error {
	if c.port < 0 || c.port > 65535 {
		return usage.Errorf(cmd, "--port must be from 0 to 65535, not %d", c.port)
	}
	if err := c.shared.check(cmd); err != nil {
		return err
	}
	selector, err := labels.Parse(c.selector)
	if err != nil {
		return usage.Errorf(cmd, "--selector %q: %w", c.selector, err)
	}
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	tenants := kube.Query{Kind: kube.TenantKind, Labels: selector}
	if !c.allNamespaces {
		tenants.Namespace = cluster.Namespace
	}

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(c.shared.address, strconv.Itoa(c.port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port, or leave it out", err)
	}
	defer func() { _ = listener.Close() }()
	board, err := fleetpage.Follow(ctx, cluster, tenants)
	if err != nil {
		return err
	}
	for _, gap := range board.Gaps() {
		fmt.Fprintln(c.streams.ErrOut, "Warning:", terminal.Line(gap))
	}
	if c.shared.on {
		return c.shared.serve(ctx, c.streams, listener, board, cluster)
	}
	page := fleetpage.NewPrivate(board)
	fmt.Fprintln(c.streams.ErrOut, "Open this address in a browser, and keep it to yourself. Ctrl-C stops the page.")
	fmt.Fprintln(c.streams.Out, page.URL(listener.Addr()))
	return fleetpage.Serve(ctx, listener, page)
}
