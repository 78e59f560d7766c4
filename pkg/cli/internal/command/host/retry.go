package host

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

func newRetry(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retry NAME",
		Short:   "Let pools claim a host again after its joins failed",
		Example: "  berth host retry metal-1",
	}
	connection, flags := addFlags(cmd), change.New(cmd, streams)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, host, err := find(cmd, args, connection)
		if err != nil {
			return err
		}
		ctx, name := cmd.Context(), host.Name
		if host.Status.Quarantine == nil {
			fmt.Fprintf(streams.ErrOut, "Host %q has no failed join to try again. %s\n", name, terminal.Line(ready(host).Message))
			return nil
		}
		patch := client.MergeFrom(host.DeepCopy())
		host.Spec.Retry++
		if host.SetGroupVersionKind(kube.HostKind); flags.Export {
			return flags.Print(host)
		}
		if err := cluster.Patch(ctx, host, patch); err != nil {
			return cluster.Explain(err)
		}
		if flags.Wait {
			if _, err := await(ctx, cluster, host, flags, func(*v1alpha1.Host) (bool, error) { return true, nil }); err != nil {
				return err
			}
		}
		fmt.Fprintf(streams.ErrOut, "Pools may claim host %q again.\n", name)
		return nil
	}
	return cmd
}
