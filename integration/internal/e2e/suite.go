// Package e2e is what the end-to-end suites share: a sandbox with Berth
// installed from its chart, and ways to drive and observe it as a user would.
package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	inventoryv1 "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
)

const (
	sandboxName = "e2e"
	// reuseVariable, if set, makes a suite run in the sandbox as the last one left it.
	reuseVariable = "BERTH_E2E_REUSE"
	// imageVariable hands Berth's image to the tests of a suite that installs it itself.
	imageVariable = "BERTH_E2E_IMAGE"
	// System is Berth's own namespace.
	System = "berth-system"
	// TestAddress is where the sandbox's hosts and pods reach the test's own servers.
	TestAddress = "10.77.0.1"
)

var (
	// Sandbox is the suite's sandbox.
	Sandbox *sandbox.Sandbox
	// Management is an administrator's client of the management cluster.
	Management client.WithWatch

	// suite is the one that is running.
	suite Suite
)

// Suite says what a suite needs beyond the defaults.
type Suite struct {
	// Values are chart values, as name=value.
	Values []string
	// Versions are further Kubernetes versions for tenants and hosts.
	Versions []string
	// Kubelets are versions of which only the kubelet is needed.
	Kubelets []string
	// Machines is whether the tests call Machine.
	Machines bool
	// Options are those of the sandbox.
	Options []sandbox.Option
	// Release, if set, is the commit of the Berth to install, in place of the checkout.
	Release string
	// OnlyImage leaves it to the tests to install Berth, from [Image].
	OnlyImage bool
	// Prepare, if set, runs before Berth is installed, with the network at hand.
	Prepare func(context.Context, *sandbox.Sandbox) error
}

// Main is a suite's TestMain. It starts a new sandbox, installs Berth, and runs
// the test binary again on the sandbox's network, where kubeconfigs work unedited.
func (s Suite) Main(m *testing.M) {
	suite = s
	var err error
	if sandbox.Inside() {
		if err = connect(); err == nil {
			os.Exit(m.Run())
		}
	} else {
		err = s.enter(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "the suite failed:", err)
		os.Exit(1)
	}
}

func (s Suite) enter(ctx context.Context) error {
	if os.Getenv(reuseVariable) == "" {
		if err := sandbox.Down(ctx, sandboxName); err != nil {
			return err
		}
	}
	box, err := sandbox.Up(ctx, sandboxName, s.Options...)
	if err != nil {
		return err
	}
	for _, version := range s.Versions {
		if err := box.LoadKubernetes(ctx, version); err != nil {
			return err
		}
	}
	for _, version := range s.Kubelets {
		if err := sandbox.PrepareKubelet(ctx, version); err != nil {
			return err
		}
	}
	if s.Machines {
		if err := sandbox.PrepareMachines(ctx); err != nil {
			return err
		}
	}
	if s.Prepare != nil {
		if err := s.Prepare(ctx, box); err != nil {
			return err
		}
	}
	if err := s.install(ctx, box); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	tests := box.Command(ctx, self, os.Args[1:]...)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

func (s Suite) install(ctx context.Context, box *sandbox.Sandbox) error {
	if s.OnlyImage {
		image, err := box.LoadBerth(ctx)
		return errors.Join(err, os.Setenv(imageVariable, image))
	}
	namespace := fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s: restricted}}}", System, podSecurityLabel)
	if _, err := box.Kubectl(ctx, "---\n"+namespace, "apply", "--validate=false", "--filename=-"); err != nil {
		return err
	}
	args := []string{"--set", "dataStore.replicas=1"}
	for _, value := range s.Values {
		args = append(args, "--set", value)
	}
	if s.Release != "" {
		return box.InstallRelease(ctx, s.Release, args...)
	}
	return box.InstallBerth(ctx, args...)
}

// Image is the checkout's, in a suite with OnlyImage.
func Image() string { return os.Getenv(imageVariable) }

func connect() (err error) {
	log.SetLogger(logr.Discard())
	if Sandbox, err = sandbox.Open(sandboxName); err != nil {
		return err
	}
	config, err := clientcmd.BuildConfigFromFlags("", Sandbox.Kubeconfig())
	if err != nil {
		return err
	}
	config.QPS = -1
	groups := runtime.NewSchemeBuilder(v1alpha1.AddToScheme, clusterv1.AddToScheme, controlplanev1.AddToScheme, infrav1.AddToScheme, inventoryv1.AddToScheme)
	if err := groups.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	Management, err = client.NewWithWatch(config, client.Options{})
	return err
}

// Selected reports whether the flags -run and -skip let a test run, so that a suite prepares only what is needed.
func Selected(test string) bool {
	flag.Parse()
	matches := func(name string) bool {
		pattern, _, _ := strings.Cut(flag.Lookup(name).Value.String(), "/")
		found, _ := regexp.MatchString(pattern, test) // The test binary refuses a bad one.
		return found
	}
	return matches("test.run") && (flag.Lookup("test.skip").Value.String() == "" || !matches("test.skip"))
}

// Step runs a part of a test on which the later parts depend.
func Step(t *testing.T, name string, part func(*testing.T)) {
	if !t.Run(name, part) {
		t.FailNow()
	}
}
