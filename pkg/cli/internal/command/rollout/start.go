package rollout

import (
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

func newStart(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start [NAME]",
		Short: "Start a rollout, and follow it to its end",
		Long:  "Create a FleetRollout, and follow it until it completes or halts. It goes on when this command is interrupted.",
		Example: `  berth rollout start --version v1.34.3 --wave canary:ring=canary:10m --max-concurrent 25%
  berth rollout start --template standard
  berth rollout start new-images --refresh-components --export > rollout.yaml`,
	}
	connection, spec, flags := addFlags(cmd), addSpecFlags(cmd), change.New(cmd, streams)
	flags.Timeout, cmd.Flag("timeout").DefValue = 0, "0"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, err := nameIn(cmd, args)
		if err != nil {
			return err
		}
		rollout, err := spec.rollout(cmd, name)
		if err != nil {
			return err
		} else if flags.Export {
			return flags.Print(rollout)
		}
		cluster, err := connection.Connect()
		if err != nil {
			return err
		}
		plan, _, err := dryRun(cmd.Context(), cluster, rollout)
		if err != nil {
			return err
		} else if len(plan.Tenants) == 0 {
			return fmt.Errorf("the rollout selects no tenant; see their labels with: %s", cluster.Kubectl("get", "tenantclusters", "-A", "--show-labels"))
		}
		warnOfEmptyWaves(streams.ErrOut, rollout, plan)
		if err := cluster.Create(cmd.Context(), rollout); apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("rollout %q already exists; give this one another name, or see that one with: %s", rollout.Name,
				cluster.Berth("rollout", "status", rollout.Name))
		} else if err != nil {
			return cluster.Explain(err)
		}
		fmt.Fprintf(streams.ErrOut, "Started rollout %q. See its tenants with: %s\n", rollout.Name, cluster.Berth("rollout", "status", rollout.Name))
		if !flags.Wait {
			return nil
		}
		if rollout, err = await(cmd.Context(), cluster, rollout, flags, complete); err == nil {
			fmt.Fprintf(streams.ErrOut, "Rollout %q is complete. %s\n", rollout.Name, terminal.Line(message(rollout)))
		}
		return err
	}
	return cmd
}
