//go:build e2e

package fleet_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// bareServer is a real API server with Berth's CRDs and no operator. No pod starts, and a status stays as a test writes it.
type bareServer struct {
	client.Client
	environment *envtest.Environment
	berth       string
}

func startBareServer(t testing.TB) *bareServer {
	t.Helper()
	log.SetLogger(logr.Discard())
	assets, assetsErr := program.Assets(t.Context())
	checkout, checkoutErr := program.Checkout()
	kinds := runtime.NewScheme()
	e2e.Must(t, errors.Join(assetsErr, checkoutErr, scheme.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)))

	s := &bareServer{berth: buildBerth(t), environment: &envtest.Environment{
		UseExistingCluster: new(false), BinaryAssetsDirectory: assets,
		CRDDirectoryPaths: []string{filepath.Join(checkout, "helm", "berth", "templates", "crds")}, ErrorIfCRDPathMissing: true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: time.Minute},
		ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}}
	// The sandbox has no default route, from which the server would take its address.
	s.environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	t.Cleanup(func() { e2e.Must(t, s.environment.Stop()) })
	config, err := s.environment.Start()
	e2e.Must(t, err)
	s.Client, err = client.New(config, client.Options{Scheme: kinds, FieldValidation: "Strict"})
	e2e.Must(t, err)
	return s
}

// awaitRight waits until the server's authorizer has seen a binding that lets a user list tenants.
func (s *bareServer) awaitRight(t testing.TB, user, namespace string) {
	t.Helper()
	e2e.Eventually(t, "the rights of "+user, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "list", Group: "berth.dev", Resource: "tenantclusters"}}}
		err := s.Create(t.Context(), review)
		return errors.Join(err, e2e.Same(true, review.Status.Allowed))
	})
}

// dashboardRun is one run of berth dashboard.
type dashboardRun struct {
	url     string
	process *os.Process
	// stop interrupts it, and returns what it wrote to stderr.
	stop func() string
}

func (s *bareServer) dashboard(t testing.TB, args ...string) dashboardRun {
	t.Helper()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	e2e.Must(t, os.WriteFile(kubeconfig, s.environment.KubeConfig, 0o600))
	return runDashboard(t, s.berth, append([]string{"--kubeconfig", kubeconfig}, args...)...)
}

func buildBerth(t testing.TB) string {
	t.Helper()
	binary, err := program.Berth(t.Context())
	path := filepath.Join(t.TempDir(), "berth")
	e2e.Must(t, errors.Join(err, os.WriteFile(path, binary, 0o700)))
	return path
}

func runDashboard(t testing.TB, berth string, args ...string) dashboardRun {
	t.Helper()
	var progress bytes.Buffer
	command := exec.CommandContext(context.Background(), berth, append([]string{"dashboard"}, args...)...)
	command.Stderr = &progress
	out, err := command.StdoutPipe()
	e2e.Must(t, errors.Join(err, command.Start()))
	stop := sync.OnceValue(func() string {
		if err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait()); err != nil {
			t.Errorf("berth dashboard: %v: %s", err, &progress)
		}
		return progress.String()
	})
	t.Cleanup(func() { stop() })
	url, err := bufio.NewReader(out).ReadString('\n')
	e2e.Must(t, err)
	return dashboardRun{strings.TrimSpace(url), command.Process, stop}
}

// cable forwards connections on loopback to the API server.
type cable struct {
	url string

	// frozen holds back the server's answers while it is locked.
	frozen sync.RWMutex

	mutex sync.Mutex
	// plugged ends when the cable is pulled, and with it every connection.
	plugged context.Context
	pull    context.CancelFunc
}

func (s *bareServer) cable(t testing.TB) *cable {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	e2e.Must(t, err)
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	c := &cable{url: "https://" + listener.Addr().String()}
	c.plug(t)
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go c.forward(near, s.environment.ControlPlane.APIServer.HostPort())
		}
	}()
	return c
}

func (c *cable) plug(t testing.TB) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.plugged, c.pull = context.WithCancel(t.Context())
}

func (c *cable) forward(near net.Conn, address string) {
	defer func() { _ = near.Close() }()
	c.mutex.Lock()
	plugged := c.plugged
	c.mutex.Unlock()
	far, err := new(net.Dialer).DialContext(plugged, "tcp", address)
	if err != nil {
		return
	}
	context.AfterFunc(plugged, func() { _ = far.Close() })
	go func() { _, _ = io.Copy(far, near) }()
	_, _ = io.Copy(heldWriter{near, &c.frozen}, far)
}

type heldWriter struct {
	io.Writer
	hold *sync.RWMutex
}

func (w heldWriter) Write(data []byte) (int, error) {
	w.hold.RLock()
	defer w.hold.RUnlock()
	return w.Writer.Write(data)
}
