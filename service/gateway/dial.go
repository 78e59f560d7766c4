package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// holdTimeout is how long a connection waits for a pod. Go's clients give a handshake 10 seconds and then fail,
	// but client-go repeats a GET whose connection was closed.
	holdTimeout = 9 * time.Second
	dialTimeout = time.Second
	// searchInterval lies between two looks for a pod that serves.
	searchInterval = 100 * time.Millisecond
)

var errNoPod = errors.New("no pod of the tenant serves yet")

// dial connects to a pod that serves, and waits for one until ctx ends.
func (g *gateway) dial(ctx context.Context, t target) (stream, error) {
	for candidates, _ := g.directory.addresses(t); ; {
		for _, i := range rand.Perm(len(candidates)) {
			if server, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", candidates[i]); err == nil {
				return server.(*net.TCPConn), nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, errNoPod
		case found := <-g.searches.DoChan(string(t), func() (any, error) { return g.search(t), nil }):
			candidates = found.Val.([]string)
		}
	}
}

// search returns the addresses of pods that serve, or none after some time. All who wait for a tenant share one.
func (g *gateway) search(t target) (found []string) {
	_ = wait.PollUntilContextTimeout(context.Background(), searchInterval, holdTimeout, false, func(ctx context.Context) (bool, error) {
		var unready []string
		found, unready = g.directory.addresses(t)
		// An API server serves seconds before the kubelet calls its whole pod ready.
		for _, address := range unready {
			if len(found) == 0 && serves(ctx, address) {
				found = []string{address}
			}
		}
		return len(found) > 0, nil
	}) // A timeout leaves none.
	return found
}

// prober verifies no certificate, as the kubelet's probes do not. Each client verifies its own connection.
var prober = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true, MaxResponseHeaderBytes: 16 << 10}

func serves(ctx context.Context, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+"/readyz", nil)
	if err != nil {
		return false
	}
	response, err := prober.RoundTrip(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
