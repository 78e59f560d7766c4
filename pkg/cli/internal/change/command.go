// Package change holds what every command that changes something has in common: its flags, the
// export of a manifest, and the wait for the operator.
package change

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/usage"
)

// Command has a command's streams, and the flags that say whether to make its change and whether to wait for it.
type Command struct {
	genericiooptions.IOStreams

	Export, Wait bool
	// Timeout is the longest wait. Zero means no limit.
	Timeout time.Duration
}

// New gives cmd --export, --wait and --timeout.
func New(cmd *cobra.Command, streams genericiooptions.IOStreams) *Command {
	c := &Command{IOStreams: streams}
	cmd.Flags().BoolVar(&c.Export, "export", false, "Print the manifest as YAML and change nothing")
	cmd.Flags().BoolVar(&c.Wait, "wait", true, "Wait until the change has taken effect")
	usage.DurationVar(cmd.Flags(), &c.Timeout, "timeout", 10*time.Minute, "How long to wait; 0 means no limit")
	// PreRunE is left to the command.
	cmd.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if c.Timeout < 0 {
			return usage.Errorf(cmd, "--timeout cannot be negative; 0 means no limit")
		}
		return nil
	}
	return c
}

// Sayf prints a line for the user, apart from the command's result.
func (c *Command) Sayf(format string, args ...any) { fmt.Fprintf(c.ErrOut, format+"\n", args...) }
