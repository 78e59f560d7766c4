// Package service builds and runs the operator.
package service

import (
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/flag"
	"berth.dev/berth/service/internal/telemetry/logging"
)

// NewCommand returns "berth operator".
func NewCommand() *cobra.Command {
	var settings flag.Operator
	command := &cobra.Command{
		Use:   "operator",
		Short: "Run the operator (the chart does this)",
		Long: "Run the operator until it gets SIGTERM or SIGINT. It logs JSON to standard output.\n\n" +
			"Each flag can also be set by a variable: --image-registry by BERTH_IMAGE_REGISTRY, and so on.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flag.FromEnvironment(command.Flags(), os.LookupEnv); err != nil {
				return err
			}
			if err := settings.Complete(); err != nil {
				return err
			}
			cluster, err := flag.ManagementCluster(settings.Kubeconfig)
			if err != nil {
				return err
			}
			logger, err := logging.Install(command.OutOrStdout(), settings.Debug)
			if err != nil {
				return err
			}

			if err = run(log.IntoContext(command.Context(), logger), cluster, settings); err != nil {
				logger.Error(err, "the operator failed")
			}
			return err
		},
	}
	settings.Register(command.Flags())
	return command
}
