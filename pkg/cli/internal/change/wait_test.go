package change

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/kubetest"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// screen lets a test act on each line at the moment that it is shown.
type screen struct {
	lines []string
	react func(line string)
}

func (s *screen) Write(data []byte) (int, error) {
	s.lines = append(s.lines, strings.TrimSpace(string(data)))
	s.react(string(data))
	return len(data), nil
}

func newWait(t *testing.T, server *kubetest.Server) *watch[v1alpha1.TenantCluster] {
	t.Helper()
	server.Kubeconfig()
	cluster, err := kube.AddFlags(&cobra.Command{Use: "berth"}).Connect()
	if err != nil {
		t.Fatal(err)
	}
	return new(Command).watchTenant(cluster, server.Tenant(), "settle", func(now *v1alpha1.TenantCluster) (Step, error) {
		if now == nil {
			return Step{}, errors.New("gone")
		}
		return Step{Done: now.Status.Phase == v1alpha1.TenantReady, Unseen: !tenant.Seen(now), Message: tenant.Ready(now).Message}, nil
	})
}

func TestWait(t *testing.T) {
	const interrupted = `interrupted while waiting for tenant "demo" to settle; the change stands. Follow it with: berth get demo -n team -w`
	step := func(message string) kubetest.Step {
		return kubetest.Edit(kubetest.Phase(v1alpha1.TenantProvisioning, message))
	}
	ready := kubetest.Edit(kubetest.Ready)
	refuse := func(request string, err error) kubetest.Step {
		return func(s *kubetest.Server) { s.Refuse[request] = err }
	}
	for _, tc := range []struct {
		name        string
		setUp       kubetest.Step
		script      []kubetest.Step
		hintAfter   time.Duration
		interruptAt string
		want        []string
		wantErr     string
	}{
		{name: "each message once, as text", script: []kubetest.Step{step("one"), step("one"), step("t\x1bwo"), ready}, want: []string{"one", "two", "All is well."}},
		{
			name: "dropped watches", script: []kubetest.Step{step("one"), kubetest.Drop(), step("two"), kubetest.Drop(ready)}, want: []string{
				"one", "two", "All is well.",
			},
		},
		{name: "removed while disconnected", script: []kubetest.Step{kubetest.Drop(kubetest.Remove)}, wantErr: "gone"},
		{
			name:    "another tenant of the same name does not count",
			script:  []kubetest.Step{kubetest.Drop(kubetest.Edit(kubetest.Ready, func(t *v1alpha1.TenantCluster) { t.UID = "other" }))},
			wantErr: "gone",
		},
		{
			name: "an outage is reported and outlasted", script: []kubetest.Step{kubetest.Drop(refuse("list tenantclusters", errors.New("down")))},
			interruptAt: "Lost", want: []string{"Lost contact with the cluster; trying again."}, wantErr: interrupted,
		},
		{
			name: "a refusal after a working watch is retried", script: []kubetest.Step{
				kubetest.Drop(refuse("list tenantclusters", kubetest.Forbidden("tenantclusters"))),
			},
			interruptAt: "Lost", want: []string{"Lost contact with the cluster; trying again."}, wantErr: interrupted,
		},
		{
			name: "a refusal from the start is final", setUp: refuse("watch tenantclusters", kubetest.Forbidden("tenantclusters")),
			wantErr: `the change is made, but cannot be waited for: tenantclusters is forbidden: User "ann" cannot do that; ` +
				"ask the cluster's administrator for a role that allows it",
		},
		{name: "no operator", hintAfter: time.Nanosecond, interruptAt: "operator", want: []string{unseenMessage + "berth check"}, wantErr: interrupted},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant())
			server.Script = tc.script
			if tc.setUp != nil {
				tc.setUp(server)
			}
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			shown := &screen{react: func(line string) {
				if tc.interruptAt != "" && strings.Contains(line, tc.interruptAt) {
					interrupt()
				}
			}}
			wait := newWait(t, server)
			wait.ErrOut = shown
			hint := time.Hour
			if tc.hintAfter > 0 {
				hint = tc.hintAfter
			}

			gotErr := ""
			if _, err := wait.run(ctx, hint); err != nil {
				gotErr = err.Error()
			}
			if diff := cmp.Diff(tc.want, shown.lines) + cmp.Diff(tc.wantErr, gotErr); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTimeoutEndsWithWhatIsKnown(t *testing.T) {
	const start = `timed out after 1m0s waiting for tenant "demo" to settle`
	for _, tc := range []struct {
		name string
		step Step
		lost error
		want string
	}{
		{name: "slow", step: Step{Message: "3 of 5"}, want: ": 3 of 5\nThe change stands. See more with: berth describe demo -n team"},
		{name: "unseen", step: Step{Unseen: true}, want: "\n" + unseenMessage + "berth check"},
		{name: "disconnected", step: Step{Message: "3 of 5"}, lost: errors.New("down"), want: ": 3 of 5\nContact was lost: down"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			state := newWait(t, kubetest.NewServer(t, kubetest.Tenant()))
			state.Timeout = time.Minute
			state.step, state.lost = tc.step, tc.lost
			if diff := cmp.Diff(start+tc.want, state.timedOut().Error()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
