//go:build apiserver

package validation

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/service/internal/testenv"
)

// sensitive matches the flags that name a file, a key, a peer or a way to be known or let in.
var sensitive = regexp.MustCompile(`(^|-)(files?|filepath|paths?|dir|config|manifest|kubeconfig|master|keys?|certs?|certificate|ca|` +
	`headers|token|auth|authentication|authorization|oidc|account|admission|etcd|peer|advertise|bind|signing|issuer|audiences|emulated)(-|$)`)

// harmless are the sensitive flags that a user may set. None replaces or adds to a key that Berth keeps, or reaches the store.
var harmless = regexp.MustCompile(`^(` + strings.Join([]string{
	// Identity providers of the user's own. The user can take each away again.
	`oidc-.*`, `authentication-config`, `authentication-token-webhook-.*`, `authentication-tolerate-lookup-failure`,
	// These do nothing without an authorization mode, which is refused.
	`authorization-policy-file`, `authorization-webhook-.*`,
	// The form and life of tokens and certificates that Berth's keys sign.
	`api-audiences`, `service-account-(issuer|jwks-uri|extend-token-expiration|max-token-expiration)`, `cluster-signing-duration`,
	`legacy-service-account-token-clean-up-period`, `concurrent-.*-syncs`,
	// Further checks and records. Plugins that must stay on are refused by value.
	`(enable|disable)-admission-plugins`, `admission-control-config-file`, `audit-.*`, `tracing-config-file`, `allow-metric-labels-manifest`,
	// Timing.
	`etcd-(count-metric-poll-period|db-metric-poll-interval|healthcheck-timeout|readycheck-timeout)`, `encryption-provider-config-automatic-reload`,
	// What the tenant serves and runs. The pods' file systems are read-only.
	`config`, `runtime-config(-emulation-forward-compatible)?`, `cloud-config`, `leader-migration-config`, `debug-socket-path`,
	`flex-volume-plugin-dir`, `pv-recycler-pod-template-filepath-.*`,
}, "|") + `)$`)

// A flag that a new Kubernetes brings fails this test until it has been judged.
func TestAPIEveryRealFlagIsJudged(t *testing.T) {
	apiServerPath, err := filepath.EvalSymlinks(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-apiserver"))
	if err != nil {
		t.Fatal(err)
	}
	for component, program := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		help, err := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(apiServerPath), program), "--help").Output()
		flags := regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--([\w-]+)`).FindAllStringSubmatch(string(help), -1)
		if err != nil || len(flags) < 50 {
			t.Fatalf("%s lists %d flags: %v", program, len(flags), err)
		}
		var unjudged []string
		for _, flag := range flags {
			name := flag[1]
			if _, err := Accept(edited(arg(component, name, "x"))); err == nil && sensitive.MatchString(name) && !harmless.MatchString(name) {
				unjudged = append(unjudged, name)
			}
		}
		testenv.Equal(t, "sensitive flags of "+program+" that are neither refused nor known to be harmless", nil, slices.Compact(unjudged))
	}
}
