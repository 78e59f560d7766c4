//go:build apiserver

package service

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"syscall"
	"testing"

	"k8s.io/client-go/rest"
)

func TestAPIOperatorWaitsForAnAPIServerThatIsDown(t *testing.T) {
	var dials atomic.Int32
	cluster := rest.CopyConfig(adminConfig)
	cluster.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials.Add(1) == 1 {
			return nil, &net.OpError{Op: "dial", Net: network, Err: fmt.Errorf("simulated: %w", syscall.ECONNREFUSED)}
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	_, err := awaitManager(t.Context(), cluster, parseSettings(t, "--leader-elect=false"))
	must(t, err)
	expect(t, true, dials.Load() > 1)
}
