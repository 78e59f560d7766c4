package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/telemetry/logging"
)

// NewNodeProxyCommand returns "berth node-proxy". Pods dial kubernetes.default by its address, and so send no name that the gateway could route by.
// On each node, this takes their connections and wraps each in one that has the name.
func NewNodeProxyCommand() *cobra.Command {
	var listen, gateway string
	var prepare bool
	command := &cobra.Command{
		Use:    "node-proxy",
		Short:  "Lead the pods of a tenant's node to the gateway",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			address, err := netip.ParseAddrPort(listen)
			if err != nil || prepare == (gateway != "") {
				return errors.New("--listen must be an address and port, and either --gateway or --add-address must be given")
			} else if prepare {
				return addAddress(address.Addr())
			}
			logger, err := logging.Install(command.OutOrStdout(), false)
			if err != nil {
				return err
			}
			listener, err := (&net.ListenConfig{Control: sharePort}).Listen(command.Context(), "tcp", listen)
			if err != nil {
				return err
			}
			host, _, _ := strings.Cut(gateway, ":")
			defaultDrain.serve(log.IntoContext(command.Context(), logger), listener, wrapTo(gateway, host))
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", "", "the address and port to which kubernetes.default leads")
	flags.StringVar(&gateway, "gateway", "", "the gateway's name for the tenant's pods, and its port")
	flags.BoolVar(&prepare, "add-address", false, "only give the loopback interface the address of --listen")
	return command
}

// addAddress gives the address the scope of the host, so that no packet to another machine has it as its source.
func addAddress(address netip.Addr) error {
	const hostScope = 254
	loopback, err := netlink.LinkByName("lo")
	if err == nil {
		err = netlink.AddrReplace(loopback, &netlink.Addr{IPNet: netlink.NewIPNet(address.AsSlice()), Scope: hostScope})
	}
	if err != nil {
		return fmt.Errorf("cannot add %s to the loopback interface: %w", address, err)
	}
	return nil
}

// sharePort lets a proxy start while the one that it replaces still serves.
func sharePort(_, _ string, socket syscall.RawConn) (err error) {
	failed := socket.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1) })
	return cmp.Or(failed, err)
}

func wrapTo(gateway, serverName string) func(context.Context, stream, relay) {
	// The pod verifies the API server through this connection, so the gateway needs no identity.
	config := &tls.Config{ServerName: serverName, InsecureSkipVerify: true, MinVersion: tls.VersionTLS13}
	dialer := &tls.Dialer{NetDialer: &net.Dialer{Timeout: holdTimeout}, Config: config}
	logging := rate.Sometimes{Interval: 10 * time.Second}
	return func(ctx context.Context, client stream, relay relay) {
		server, err := dialer.DialContext(ctx, "tcp", gateway)
		if err != nil {
			logging.Do(func() { log.FromContext(ctx).Info("cannot reach the tenant", "gateway", gateway, "cause", err.Error()) })
			return
		}
		relay(client, server.(*tls.Conn))
	}
}
