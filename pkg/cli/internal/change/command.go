// Package change holds what every command that changes something has in common: its flags, the
// export of a manifest, and the wait for the operator.
package change

import (
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/pkg/cli/internal/usage"
)

// Flags say whether to make a change, and whether to wait for it.
type Flags struct {
	Export  bool
	Wait    bool
	Timeout time.Duration
}

// AddFlags gives cmd --export, --wait and --timeout, and sets its PreRunE to check them.
func AddFlags(cmd *cobra.Command) *Flags {
	f := &Flags{}
	cmd.Flags().BoolVar(&f.Export, "export", false, "Print the manifest as YAML and change nothing")
	cmd.Flags().BoolVar(&f.Wait, "wait", true, "Wait until the change has taken effect")
	cmd.Flags().DurationVar(&f.Timeout, "timeout", 10*time.Minute, "How long to wait; 0 means no limit")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if f.Timeout < 0 {
			return usage.Errorf(cmd, "--timeout cannot be negative; 0 means no limit")
		}
		return nil
	}
	return f
}
