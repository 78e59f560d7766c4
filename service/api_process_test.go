//go:build apiserver

package service

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/telemetry/logging"
)

const (
	operatorUser = "system:serviceaccount:" + home + ":berth"
	// quiet is how long an operator must write nothing to count as settled.
	quiet = time.Second
)

var errCrashed = errors.New("simulated crash")

// process is the real operator, running in this program with the chart's rights.
type process struct {
	cancel context.CancelFunc
	ended  chan struct{}
	err    error

	// crashes makes the first write the last request: it takes effect, and its answer is lost.
	crashes bool
	// turn keeps a second write from starting beside the first.
	turn sync.Mutex

	mutex sync.Mutex
	// writes are those that the API server accepted, as "METHOD path".
	writes []string
}

func startOperator(t *testing.T, crashes bool, args ...string) *process {
	t.Helper()
	settings := parseSettings(t,
		append([]string{"--leader-elect=false", "--default-store=false", "--listen=127.0.0.1:0", "--endpoint-host=127.0.0.1", "--cluster-domain=cluster.local"},
			args...)...)
	output, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	logger, err := logging.New(output, false)
	must(t, err)

	ctx, cancel := context.WithCancel(log.IntoContext(t.Context(), logger))
	p := &process{cancel: cancel, ended: make(chan struct{}), crashes: crashes}
	cluster := rest.CopyConfig(adminConfig)
	cluster.Impersonate.UserName = operatorUser
	cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{p, next} })
	go func() {
		defer close(p.ended)
		p.err = run(ctx, cluster, settings)
	}()
	t.Cleanup(func() {
		p.stop(t)
		must(t, output.Close())
		if text, _ := os.ReadFile(output.Name()); t.Failed() {
			t.Logf("the operator's log ends:\n%s", text[max(0, len(text)-3000):])
		}
	})
	return p
}

// stop demands a clean end.
func (p *process) stop(t *testing.T) {
	t.Helper()
	p.cancel()
	if <-p.ended; p.err != nil {
		t.Errorf("the operator ended with %v", p.err)
	}
}

func (p *process) written() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.writes)
}

// settle waits until the operator has stopped writing, and returns all that it wrote.
func (p *process) settle(t *testing.T) (writes []string) {
	t.Helper()
	eventually(t, func() error {
		before := len(p.written())
		time.Sleep(quiet)
		if writes = p.written(); len(writes) > before {
			return errors.New("the operator keeps writing: " + writes[len(writes)-1])
		}
		return nil
	})
	return writes
}

type transport struct {
	*process
	next http.RoundTripper
}

func (p transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// Nothing acts on an event, and it is sent at no fixed point. A dry run changes nothing.
	counts := request.Method != http.MethodGet && !strings.Contains(request.URL.Path, "/events") && !request.URL.Query().Has("dryRun")
	if counts && p.crashes {
		p.turn.Lock()
		defer p.turn.Unlock()
	}
	if p.crashes && len(p.written()) > 0 {
		return nil, errCrashed
	}
	response, err := p.next.RoundTrip(request)
	if !counts || err != nil || response.StatusCode >= http.StatusBadRequest {
		return response, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.writes = append(p.writes, request.Method+" "+request.URL.Path)
	if !p.crashes {
		return response, nil
	}
	p.cancel()
	return nil, errors.Join(errCrashed, response.Body.Close())
}
