// Package usage checks what the user typed.
package usage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
)

const nameRule = "letters, digits, '-' and '.', with a letter or digit at each end and beside each dot"

// Errorf returns an error that ends by saying how to get help. The format is that of fmt.Errorf.
func Errorf(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", fmt.Errorf(format, args...), cmd.CommandPath())
}

// NoArgs refuses any argument.
func NoArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return Errorf(cmd, "%s takes no arguments, but got %q", cmd.Name(), args[0])
	}
	return nil
}

// OneTenant accepts exactly one argument, for which TenantName gives a valid name.
func OneTenant(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return Errorf(cmd, "%s needs the name of a tenant", cmd.Name())
	case len(args) > 1:
		return Errorf(cmd, "%s takes one name, but got %d: %q", cmd.Name(), len(args), args)
	case len(validation.IsDNS1123Subdomain(TenantName(args[0]))) > 0:
		return Errorf(cmd, "%q cannot name a tenant: use up to 253 lower-case "+nameRule, args[0])
	}
	return nil
}

// OptionalTenant is OneTenant that also accepts no argument.
func OptionalTenant(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return OneTenant(cmd, args)
}

// TenantName returns the name in an argument, which may have the form that "-o name" prints.
func TenantName(arg string) string {
	arg = strings.TrimSpace(arg)
	kind, name, _ := strings.Cut(arg, "/")
	kind = strings.TrimSuffix(strings.ToLower(kind), ".berth.dev")
	if name != "" && slices.Contains([]string{"tc", "tenantcluster", "tenantclusters"}, kind) {
		return name
	}
	return arg
}

// ObjectName returns the name that a flag's value gives an object of a kind, whatever its case and
// surrounding spaces. The value may have the form that "-o name" prints. An empty one gives "".
func ObjectName(flag, value, kind string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(value))
	if prefix, rest, _ := strings.Cut(name, "/"); rest != "" && strings.EqualFold(strings.TrimSuffix(prefix, ".berth.dev"), kind) {
		name = rest
	}
	if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "", fmt.Errorf("--%s %q cannot name a %s: use up to 253 "+nameRule, flag, value, kind)
	}
	return name, nil
}

// OneName returns the name in a command's only argument. Messages call an object of the kind by noun.
func OneName(cmd *cobra.Command, args []string, kind, noun string) (string, error) {
	if len(args) != 1 {
		return "", Errorf(cmd, "%s takes the name of one %s, but got %d", cmd.Name(), noun, len(args))
	}
	name, err := ObjectName("", args[0], kind)
	if err != nil || name == "" {
		return "", Errorf(cmd, "%q cannot name a %s: use up to 253 "+nameRule, args[0], noun)
	}
	return name, nil
}

// Group makes cmd the parent of commands, and returns it. A user who names another command is told the choices.
func Group(cmd *cobra.Command, choices string, commands ...*cobra.Command) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return Errorf(cmd, "unknown command %q; there are %s", args[0], choices)
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(commands...)
	return cmd
}

// Choice returns the choice that a flag's value names, whatever its case and surrounding spaces.
// An empty value gives the empty choice.
func Choice[T ~string](flag, value string, choices ...T) (T, error) {
	if value = strings.TrimSpace(value); value == "" {
		return "", nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		if strings.EqualFold(value, string(choice)) {
			return choice, nil
		}
		names[i] = string(choice)
	}
	return "", fmt.Errorf("--%s must be one of %s, not %q", flag, strings.Join(names, ", "), value)
}

// Suggest makes the shell complete a flag with the choices. The flag must exist.
func Suggest[T ~string](cmd *cobra.Command, flag string, choices ...T) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}
