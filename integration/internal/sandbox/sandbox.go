// Package sandbox runs real Kubernetes hosts on one Linux machine, with no Docker
// and no image registry.
//
// A host is a set of namespaces with its own disk, containerd and kubelet. Hosts
// share a bridge in the namespace of a gateway, which serves DNS and has no route
// out. One host, made a cluster by kubeadm, is the management cluster.
//
// All state is in the sandbox's folder, so any process can open or remove a
// sandbox. Namespaces are held only by processes, and end with them.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/process"
	"berth.dev/berth/integration/internal/progress"
)

const (
	startTimeout = 10 * time.Minute
	stopTimeout  = 2 * time.Minute
	// healthTimeout is long because a busy cluster must not be taken for a dead one.
	healthTimeout = time.Minute
)

var namePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$`)

// Sandbox is a management cluster, its network, and any further hosts.
type Sandbox struct {
	Name      string
	dir       string
	dualStack bool
}

// An Option changes how [Up] makes a sandbox.
type Option func(*Sandbox)

// DualStack gives hosts, pods and the management cluster's Services IPv6 beside IPv4.
func DualStack(s *Sandbox) { s.dualStack = true }

func locate(name string) (*Sandbox, error) {
	if err := checkName("sandbox", name); err != nil {
		return nil, err
	}
	dir, err := cache.Path("sandboxes", name)
	if err != nil {
		return nil, err
	}
	return &Sandbox{Name: name, dir: dir}, nil
}

func checkName(kind, name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q cannot name a %s; use up to 40 lower-case letters, digits and inner hyphens", name, kind)
	}
	return nil
}

// Up returns the named sandbox if it is running and healthy. Otherwise it removes
// what is left of it, prepares the tools and starts it. A sandbox that fails to
// start stays, with its logs, until the next Up or Down.
func Up(ctx context.Context, name string, options ...Option) (*Sandbox, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	s, err := locate(name)
	if err != nil {
		return nil, err
	}
	unlock, err := cache.Lock(ctx, s.dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	for _, option := range options {
		option(s)
	}
	if s.healthy(ctx) {
		progress.Printf("Sandbox %s is running", name)
		return s, s.RecycleVolumes(ctx)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := s.remove(ctx); err != nil {
		return nil, err
	}
	if err := s.start(ctx); err != nil {
		return nil, fmt.Errorf("start sandbox %s (its logs are under %s): %w", name, s.dir, err)
	}
	progress.Printf("Sandbox %s is ready", name)
	return s, nil
}

// Open returns a sandbox that Up has started.
func Open(name string) (*Sandbox, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	s, err := locate(name)
	if err != nil {
		return nil, err
	}
	made, err := os.ReadFile(s.path(readyFile))
	if err != nil || !s.daemon(gatewayDaemon).Running() {
		return nil, s.errNotRunning()
	}
	s.dualStack = string(made) == (&Sandbox{dualStack: true}).recipe()
	return s, nil
}

// Down removes every process, control group, namespace and file of the named
// sandbox, in whatever state it is. A sandbox that does not exist is no error.
func Down(ctx context.Context, name string) error {
	s, err := locate(name)
	if err != nil {
		return err
	}
	unlock, err := cache.Lock(ctx, s.dir)
	if err != nil {
		return err
	}
	defer unlock()
	return s.remove(ctx)
}

func (s *Sandbox) errNotRunning() error {
	return fmt.Errorf("sandbox %s is not running; start it with `go run ./integration/cmd/sandbox up %[1]s`", s.Name)
}

func (s *Sandbox) path(elem ...string) string {
	return filepath.Join(s.dir, filepath.Join(elem...))
}

func (s *Sandbox) healthy(ctx context.Context) bool {
	made, err := os.ReadFile(s.path(readyFile))
	if err != nil || string(made) != s.recipe() || !s.daemon(gatewayDaemon).Running() || !s.Management().Running() {
		return false
	}
	if err := s.Management().Reconnect(ctx); err != nil {
		return false
	}
	return await(ctx, healthTimeout, func(ctx context.Context) error {
		_, err := s.Kubectl(ctx, "", "get", "--raw=/readyz")
		return err
	}) == nil
}

func (s *Sandbox) start(ctx context.Context) error {
	if err := installPackages(ctx, requirements); err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if err := s.linkTools(ctx); err != nil {
		return err
	}
	if err := s.startGateway(ctx); err != nil {
		return err
	}
	if err := s.startManagement(ctx); err != nil {
		return err
	}
	return cache.WriteFile(s.path(readyFile), []byte(s.recipe()), 0o600)
}

// remove deletes the folder last, so that an interrupted call can be repeated.
func (s *Sandbox) remove(ctx context.Context) error {
	if os.Getenv(insideVariable) == s.dir {
		return fmt.Errorf("sandbox %s cannot be removed or replaced from inside; do that from the machine's own network", s.Name)
	}
	if _, err := os.Stat(s.dir); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	progress.Printf("Removing sandbox %s", s.Name)
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	if err := os.RemoveAll(s.path(readyFile)); err != nil {
		return fmt.Errorf("remove sandbox %s: %w; run this as the user who started it", s.Name, err)
	}
	hosts, err := s.Hosts()
	if err != nil {
		return err
	}
	var errs []error
	for _, id := range append(process.WithEnv(s.insideEntry()), s.daemon(proxyDaemon), s.daemon(gatewayDaemon)) {
		errs = append(errs, id.Kill(ctx))
	}
	for _, host := range hosts {
		errs = append(errs, host.Kill(ctx))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("remove sandbox %s: %w", s.Name, err)
	}
	return os.RemoveAll(s.dir)
}
