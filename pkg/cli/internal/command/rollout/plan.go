package rollout

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/rolloutplan"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

func newPlan(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [NAME]",
		Short: "Show what a rollout would do to each tenant, and change nothing",
		Long: "Show each tenant's wave, and what would block it. With only a NAME, plan that rollout from where it stands.\n" +
			"It does not check that the release exists. The removed APIs that one tenant still uses are shown by: berth upgrade TENANT --version V --plan",
		Example: `  berth rollout plan --version v1.34.3 --wave canary:ring=canary:10m
  berth rollout plan -f rollout.yaml`,
	}
	connection, flags, output := addFlags(cmd), addSpecFlags(cmd), addOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, err := nameIn(cmd, args)
		var rollout *v1alpha1.FleetRollout
		if err == nil && (name == "" || flags.file != "" || flags.described()) {
			rollout, err = flags.rollout(cmd, name)
		}
		if err = cmp.Or(err, output.check(cmd)); err != nil {
			return err
		}
		cluster, err := connection.Connect()
		if err == nil && rollout == nil {
			rollout, err = find(cmd.Context(), cluster, name)
		}
		if err != nil {
			return err
		}
		plan, fleet, err := dryRun(cmd.Context(), cluster, rollout)
		if err != nil {
			return err
		} else if output.format != "" {
			return output.print(streams.Out, map[string]any{"maxConcurrent": plan.Limit, "tenants": append([]v1alpha1.RolloutTenant{}, plan.Tenants...)})
		}
		return printPlan(streams, rollout, plan, fleet)
	}
	return cmd
}

// dryRun plans as if the rollout were paused, so that a tenant that could start is Pending without a reason.
func dryRun(ctx context.Context, cluster *kube.Cluster, rollout *v1alpha1.FleetRollout) (rolloutplan.Plan, rolloutplan.Fleet, error) {
	var tenants v1alpha1.TenantClusterList
	if err := cluster.List(ctx, &tenants); err != nil {
		return rolloutplan.Plan{}, rolloutplan.Fleet{}, cluster.Explain(err)
	}
	fleet, err := rolloutplan.Survey(ctx, cluster, tenants.Items, time.Now())
	if err != nil {
		return rolloutplan.Plan{}, fleet, cluster.Explain(err)
	}
	paused := rollout.DeepCopy()
	paused.Spec.Paused = true
	plan, err := rolloutplan.Next(paused, fleet)
	return plan, fleet, err
}

func printPlan(streams genericiooptions.IOStreams, rollout *v1alpha1.FleetRollout, plan rolloutplan.Plan, fleet rolloutplan.Fleet) error {
	versions := map[string]string{}
	for i := range fleet.Tenants {
		versions[fleet.Tenants[i].Namespace+"/"+fleet.Tenants[i].Name] = fleet.Tenants[i].Status.Version
	}
	rows := [][]string{{"WAVE", "NAMESPACE", "NAME", "VERSION", "ACTION", "WHY"}}
	for _, t := range plan.Tenants {
		action := string(t.State)
		switch {
		case t.State == v1alpha1.StateSkipped:
			action = "Skip"
		case t.State == v1alpha1.StatePending && t.Reason != "":
			action = "Wait"
		case t.State == v1alpha1.StatePending:
			action = "Update"
		}
		rows = append(rows, []string{t.Wave, t.Namespace, t.Name, versions[t.Namespace+"/"+t.Name], action, why(t)})
	}
	if len(plan.Tenants) > 0 {
		if err := table(streams.Out, rows); err != nil {
			return err
		}
	}
	n := rolloutplan.Count(plan.Tenants)
	fmt.Fprintf(streams.ErrOut, "Of %d tenants selected, %d would be updated, %d at a time, and %d skipped.\n", n.Total,
		n.Pending+n.Updating+n.Soaking, plan.Limit, n.Skipped)
	warnOfEmptyWaves(streams.ErrOut, rollout, plan)
	return nil
}

func warnOfEmptyWaves(out io.Writer, rollout *v1alpha1.FleetRollout, plan rolloutplan.Plan) {
	for _, wave := range rollout.Spec.Waves {
		name := strings.TrimSpace(wave.Name)
		if !slices.ContainsFunc(plan.Tenants, func(t v1alpha1.RolloutTenant) bool { return t.Wave == name && t.State != v1alpha1.StateSkipped }) {
			fmt.Fprintf(out, "Warning: no tenant of wave %q can take part, so that wave tests nothing.\n", name)
		}
	}
}
