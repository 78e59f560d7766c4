// Package logs is the logs command.
package logs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type options struct {
	component               string
	audit, follow, previous bool
	tail                    int64
	since                   time.Duration
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print the logs or the audit events of a tenant's control plane",
		Long: "Print the log of a tenant's API server, or of another component. With several pods, each line begins\n" +
			"with its pod's name. The audit events are left out, unless --audit asks for them alone, as JSON lines.",
		Example: `  berth logs demo --tail 100
  berth logs demo --component scheduler -f
  berth logs demo --audit --since 1h | jq .user.username`,
		SuggestFor: []string{"audit"},
	}
	o, flags := &options{}, cmd.Flags()
	flags.StringVarP(&o.component, "component", "c", apiServer, "api-server, controller-manager, scheduler, tunnel, or a sidecar's name")
	flags.BoolVar(&o.audit, "audit", false, "Print only the API server's audit events")
	flags.BoolVarP(&o.follow, "follow", "f", false, "Go on printing until interrupted, also from pods that replace these")
	flags.BoolVarP(&o.previous, "previous", "p", false, "Print the log from before the container last restarted")
	flags.Int64Var(&o.tail, "tail", -1, "Begin with this many of each pod's last lines; -1 means all")
	usage.DurationVar(flags, &o.since, "since", 0, "Print only what is newer than this, such as 10m")
	usage.Suggest(cmd, "component", components...)
	kube.AddFlags(cmd).RunOnTenant(func(ctx context.Context, cluster *kube.Cluster, name string) error {
		return o.run(ctx, streams, cluster, name)
	})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case o.tail < -1:
			return usage.Errorf(cmd, "--tail must be a number of lines, or -1 for all, not %d", o.tail)
		case flags.Changed("since") && o.since < time.Second:
			return usage.Errorf(cmd, "--since must be at least 1s, not %s", o.since)
		case o.follow && o.previous:
			return usage.Errorf(cmd, "--previous cannot be combined with --follow, since that log has ended")
		}
		return nil
	}
	return cmd
}

func (o *options) run(ctx context.Context, streams genericiooptions.IOStreams, cluster *kube.Cluster, name string) error {
	t, err := cluster.Tenant(ctx, name)
	if err != nil {
		return err
	}
	source, err := choose(t, o.component)
	if err == nil && o.audit {
		err = checkAudit(cluster, t, source)
	}
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if t.Status.ID != "" {
		if err := cluster.List(ctx, &pods, client.InNamespace(t.Namespace), client.MatchingLabels(source.pods)); err != nil {
			return cluster.Explain(err)
		}
	}
	if len(pods.Items) == 0 {
		if stopped := inside.Stopped(cluster, t); stopped != nil {
			return fmt.Errorf("%w\nIt has no pods now, and their logs went with them", stopped)
		} else if !o.follow || t.Status.ID == "" {
			return noPods(cluster, t, source)
		}
	}
	p := &printer{options: o, source: source, cluster: cluster, streams: streams}
	if o.follow {
		return p.followPods(ctx, t.Namespace)
	}
	return p.printPods(ctx, pods.Items)
}

func noPods(cluster *kube.Cluster, t *v1alpha1.TenantCluster, source source) error {
	why := v1alpha1.ConditionReady
	if source.name == tunnel && tenantstate.Ready(t) {
		why = v1alpha1.ConditionTunnelReady
	}
	return fmt.Errorf("tenant %q has no %s pod: %s\nSee more with: %s", t.Name, source.name, tenant.Why(t, why), cluster.BerthOn(t, "describe"))
}

// printPods goes from the oldest pod to the newest, and fails only if none can be read.
func (p *printer) printPods(ctx context.Context, pods []corev1.Pod) error {
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	p.prefixed.Store(len(pods) > 1)
	var failures []error
	for i := range pods {
		reader := &reader{printer: p, pod: &pods[i]}
		if err := reader.printPresent(ctx); ctx.Err() != nil {
			return p.cluster.Explain(ctx.Err())
		} else if errors.Is(err, errOutput) {
			return err
		} else if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == len(pods) {
		return errors.Join(failures...)
	}
	for _, err := range failures {
		p.say("Warning: " + err.Error())
	}
	return nil
}
