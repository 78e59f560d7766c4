// Package cli is Berth's command line for users.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/command/access"
	"berth.dev/berth/pkg/cli/internal/command/backup"
	"berth.dev/berth/pkg/cli/internal/command/check"
	"berth.dev/berth/pkg/cli/internal/command/claim"
	"berth.dev/berth/pkg/cli/internal/command/create"
	"berth.dev/berth/pkg/cli/internal/command/dashboard"
	"berth.dev/berth/pkg/cli/internal/command/describe"
	"berth.dev/berth/pkg/cli/internal/command/extend"
	"berth.dev/berth/pkg/cli/internal/command/get"
	"berth.dev/berth/pkg/cli/internal/command/hibernate"
	"berth.dev/berth/pkg/cli/internal/command/host"
	"berth.dev/berth/pkg/cli/internal/command/join"
	"berth.dev/berth/pkg/cli/internal/command/kubeconfig"
	"berth.dev/berth/pkg/cli/internal/command/load"
	"berth.dev/berth/pkg/cli/internal/command/logs"
	"berth.dev/berth/pkg/cli/internal/command/move"
	"berth.dev/berth/pkg/cli/internal/command/pause"
	"berth.dev/berth/pkg/cli/internal/command/policy"
	"berth.dev/berth/pkg/cli/internal/command/remove"
	"berth.dev/berth/pkg/cli/internal/command/restore"
	"berth.dev/berth/pkg/cli/internal/command/rollout"
	"berth.dev/berth/pkg/cli/internal/command/rotate"
	"berth.dev/berth/pkg/cli/internal/command/rotatenode"
	"berth.dev/berth/pkg/cli/internal/command/undelete"
	"berth.dev/berth/pkg/cli/internal/command/upgrade"
	"berth.dev/berth/pkg/cli/internal/command/version"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the root command. It has no persistent flags, so a caller can add commands of its
// own. It prints no error: the caller prints what Execute returns, which is safe for a terminal.
// Cancelling the context of ExecuteContext ends any wait or question.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	root := &cobra.Command{
		Use:   "berth",
		Short: "Run Kubernetes clusters for tenants",
		Long: "Berth gives each tenant a Kubernetes cluster whose control plane runs as pods in a\n" +
			"management cluster. These commands find that cluster the way kubectl does.",
		Annotations:                map[string]string{cobra.CommandDisplayNameAnnotation: displayName(os.Args[0])},
		Args:                       knownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(
		check.New(streams),
		create.New(streams),
		claim.New(streams),
		claim.NewRelease(streams),
		extend.New(streams),
		get.New(streams),
		describe.New(streams),
		logs.New(streams),
		policy.New(streams),
		dashboard.New(streams),
		kubeconfig.New(streams),
		access.New(streams),
		join.New(streams),
		host.New(streams),
		load.New(streams),
		upgrade.New(streams),
		rollout.New(streams),
		remove.New(streams),
		undelete.New(streams),
		pause.New(streams),
		pause.NewResume(streams),
		hibernate.New(streams),
		hibernate.NewWake(streams),
		backup.New(streams),
		restore.New(streams),
		move.New(streams),
		move.NewDrain(streams),
		rotate.New(streams),
		rotate.NewRevoke(streams),
		rotatenode.New(streams),
		version.New(streams),
	)
	refuseUnknownTopics(root)
	finish(root, root.DisplayName())
	return root
}

// displayName is what the user types to run the program at path.
func displayName(path string) string {
	if strings.TrimSuffix(filepath.Base(path), ".exe") == "kubectl-berth" {
		return "kubectl berth"
	}
	return "berth"
}

// finish gives every command's examples the program's name, and makes its errors safe to print.
func finish(cmd *cobra.Command, program string) {
	cmd.Example = strings.ReplaceAll(cmd.Example, "  berth ", "  "+program+" ")
	for _, step := range []*func(*cobra.Command, []string) error{&cmd.PersistentPreRunE, &cmd.PreRunE, &cmd.RunE} {
		if run := *step; run != nil {
			*step = func(cmd *cobra.Command, args []string) error { return terminal.Error(run(cmd, args)) }
		}
	}
	for _, child := range cmd.Commands() {
		finish(child, program)
	}
}

func knownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	problem := fmt.Sprintf("unknown command %q", args[0])
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		problem += fmt.Sprintf("; did you mean %s?", strings.Join(similar, " or "))
	} else if root.HasParent() {
		var names []string
		for _, cmd := range root.Commands() {
			names = append(names, cmd.Name())
		}
		problem += "; use one of " + strings.Join(names, ", ")
	}
	return usage.Errorf(root, "%s", problem)
}

// refuseUnknownTopics corrects cobra's own commands, which answer a mistyped word with help and success.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Args, cmd.RunE, cmd.SuggestionsMinimumDistance = knownCommand, root.RunE, root.SuggestionsMinimumDistance
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				if topic, rest, err := root.Find(args); err == nil && topic.HasSubCommands() {
					return knownCommand(topic, rest)
				}
				return nil
			}
		}
	}
}

func flagError(cmd *cobra.Command, err error) error {
	// After a mistyped command every flag is unknown, and the command is the thing to fix.
	if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		return cmd.ValidateArgs(cmd.Flags().Args())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && !cmd.HasParent() && unknown.GetSpecifiedName() == "version" {
		return usage.Errorf(cmd, "%w; did you mean %s version?", err, cmd.DisplayName())
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok && bad.GetFlag().Value.Type() == "duration" {
		return usage.Errorf(cmd, "--%s takes days, hours, minutes and seconds, such as 3d, 1h30m or 90s, not %q", bad.GetFlag().Name, bad.GetValue())
	}
	return usage.Errorf(cmd, "%w", err)
}
