// Package join is the join-command command.
package join

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/bootstraptoken"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

const longestTTL = 24 * time.Hour

type command struct {
	streams genericiooptions.IOStreams
	ttl     time.Duration
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "join-command NAME",
		Short: "Print the kubeadm command that joins a machine to a tenant",
		Long: "Print the kubeadm command that joins a machine to a tenant, with a new short-lived token.\n" +
			"Run it as root on each machine. Until the token expires, whoever has it can add nodes.",
		Example: `  berth join-command demo
  berth join-command demo --ttl 10m | ssh worker-1 sudo sh`,
	}
	c := &command{streams: streams}
	usage.DurationVar(cmd.Flags(), &c.ttl, "ttl", time.Hour, "How long the token works; at most 24h")
	kube.AddFlags(cmd).RunOnTenant(c.run)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if c.ttl <= 0 || c.ttl > longestTTL {
			return usage.Errorf(cmd, "--ttl must be more than 0 and at most 24h, not %s", c.ttl)
		}
		return nil
	}
	return cmd
}

func (c *command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	t, err := cluster.Tenant(ctx, name)
	if err != nil {
		return err
	}
	if err := inside.Stopped(cluster, t); err != nil {
		return err
	}
	address, err := joinAddress(t)
	if err != nil {
		return fmt.Errorf("%w\nSee more with: %s", err, cluster.BerthOn(t, "describe"))
	}
	api, err := inside.Connect(ctx, cluster, t)
	if err != nil {
		return err
	}
	token, err := bootstraptoken.New(time.Now().Add(c.ttl))
	if err != nil {
		return err
	}
	if err := publish(ctx, api, token, min(c.ttl, inside.ElectionTimeout)); err != nil {
		return fmt.Errorf("cannot make a token for tenant %q: %w", name, err)
	}

	if joinable := tenantstate.Condition(t, v1alpha1.ConditionJoinable); joinable.Reason == v1alpha1.ReasonNodeAddress ||
		joinable.Reason == v1alpha1.ReasonEndpointUnreachable {
		fmt.Fprintln(c.streams.ErrOut, "Warning:", terminal.Line(joinable.Message))
	}
	line := fmt.Sprintf("kubeadm join %s --token %s", kube.Quote(address), token)
	// During a rotation the API server may serve under either CA.
	for _, authority := range api.Authorities {
		line += fmt.Sprintf(" --discovery-token-ca-cert-hash sha256:%x", sha256.Sum256(authority.RawSubjectPublicKeyInfo))
	}
	_, err = fmt.Fprintln(c.streams.Out, line)
	return err
}

// joinAddress returns the host and port at which a machine can join, or why none can.
func joinAddress(t *v1alpha1.TenantCluster) (string, error) {
	host, port := t.Status.Endpoint.Host, int(t.Status.Endpoint.Port)
	switch {
	case t.DeletionTimestamp != nil:
		return "", fmt.Errorf("tenant %q is being deleted", t.Name)
	case !tenantstate.Ready(t):
		return "", fmt.Errorf("tenant %q is not Ready: %s", t.Name, tenant.Why(t, v1alpha1.ConditionReady))
	case !meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionJoinable) &&
		tenantstate.Condition(t, v1alpha1.ConditionJoinable).Reason != v1alpha1.ReasonEndpointUnreachable:
		return "", fmt.Errorf("no machine can join tenant %q: %s", t.Name, tenant.Why(t, v1alpha1.ConditionJoinable))
	case port <= 0 || net.ParseIP(host) == nil && len(validation.IsDNS1123Subdomain(strings.ToLower(host))) > 0:
		// The line runs as root, and quoting alone would not stop a host that reads as a flag.
		return "", fmt.Errorf("tenant %q advertises host %q and port %d, which is not an address", t.Name, host, port)
	}
	return net.JoinHostPort(host, strconv.Itoa(port)), nil
}
