package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli"
	"berth.dev/berth/service"
	"berth.dev/berth/service/agent"
)

const commandsHead = `# Commands

<!-- Written by "make generate" from the commands' help. -->

This page has the help of each ` + "`berth`" + ` command. [Rules for all commands](cli.md) covers output, waiting, confirmation,
and the flags ` + "`--kubeconfig`, `--context` and `--request-timeout`" + `, which are left out here.

| Command | Does |
|---|---|
`

func commandsPage() string {
	root := cli.New(genericiooptions.NewTestIOStreamsDiscard())
	root.AddCommand(service.NewCommand(), agent.NewCommand())
	var index, sections strings.Builder
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.IsAvailableCommand() {
				continue
			}
			name := cmd.CommandPath()
			fmt.Fprintf(&index, "| [%s](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), cell(cmd.Short))
			describeCommand(&sections, cmd)
			// Each shell's help is cobra's own.
			if cmd.Name() != "completion" {
				visit(cmd)
			}
		}
	}
	visit(root)
	return commandsHead + index.String() + sections.String()
}

func describeCommand(page io.Writer, cmd *cobra.Command) {
	fmt.Fprintf(page, "\n## %s\n\n```text\n%s\n```\n\n%s\n", cmd.CommandPath(), cmd.UseLine(), strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+".")))
	if cmd.Example != "" {
		fmt.Fprintf(page, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	head := "\n| Flag | Default | Meaning |\n|---|---|---|\n"
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		common := flag.Name == "context" || flag.Name == "request-timeout" || flag.Name == "kubeconfig" && cmd.Flags().Lookup("context") != nil
		if flag.Hidden || common {
			return
		}
		name, value := "`--"+flag.Name+"`", ""
		if flag.Shorthand != "" {
			name += ", `-" + flag.Shorthand + "`"
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			value = "`" + flag.DefValue + "`"
		}
		fmt.Fprintf(page, "%s| %s | %s | %s |\n", head, name, value, cell(flag.Usage))
		head = ""
	})
}
