package kube

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// completionTimeout keeps a shell from freezing on a cluster that does not answer.
const completionTimeout = 3 * time.Second

// CompleteTenant completes a command's only argument with the tenants of the namespace.
func (f *Flags) CompleteTenant(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return f.Complete(TenantKind)(cmd, args, prefix)
}

// Complete completes a command's only argument with the names of a kind's objects.
func (f *Flags) Complete(kind schema.GroupVersionKind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return matching(nil, prefix)
		}
		return matching(f.names(cmd.Context(), Query{Kind: kind}), prefix)
	}
}

// CompleteFlag makes the shell complete a flag with the names of a kind's objects. The flag must exist.
func (f *Flags) CompleteFlag(flag string, kind schema.GroupVersionKind) {
	cobra.CheckErr(f.cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		return matching(f.names(cmd.Context(), Query{Kind: kind}), prefix)
	}))
}

func (f *Flags) completeContexts(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	config, _ := f.config.ToRawKubeConfigLoader().RawConfig()
	return matching(slices.Sorted(maps.Keys(config.Contexts)), prefix)
}

// names returns nothing on any error, since a completion has nowhere to report one.
func (f *Flags) names(ctx context.Context, query Query) []string {
	cluster, err := f.Connect()
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	query.Namespace = cluster.Namespace
	list, err := cluster.Find(ctx, query)
	if err != nil {
		return nil
	}
	names := make([]string, len(list.Items))
	for i, item := range list.Items {
		names[i] = item.GetName()
	}
	return names
}

func matching(names []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }), cobra.ShellCompDirectiveNoFileComp
}
