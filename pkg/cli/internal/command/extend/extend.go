// Package extend is the extend command.
package extend

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	change.Command

	by time.Duration
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extend NAME --by DURATION",
		Short: "Keep a tenant or a claim for longer",
		Long: "Raise the ttl of a tenant or a claim, and print its new end. A claimed tenant ends with its claim, so\n" +
			"that is extended. Where a tenant and a claim have the same name, write tc/NAME or tenantclaim/NAME.",
		Example: `  berth extend demo --by 3d
  berth extend job-42 --by 30m`,
		SuggestFor: []string{"renew", "prolong"},
	}
	c, flags := &command{Command: change.Command{IOStreams: streams}}, kube.AddFlags(cmd)
	cmd.ValidArgsFunction = flags.CompleteTenant
	usage.DurationVar(cmd.Flags(), &c.by, "by", 0, "How much later it is to end, such as 2h or 3d")
	cmd.Flags().BoolVar(&c.Export, "export", false, "Print the manifest as YAML and change nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, err := nameIn(cmd, args)
		if err != nil {
			return err
		} else if !cmd.Flags().Changed("by") {
			return usage.Errorf(cmd, "extend needs --by, such as --by 2h")
		} else if err := usage.CheckTTL("by", c.by, usage.LongestTTL); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		return retry.RetryOnConflict(retry.DefaultBackoff, func() error { return c.extend(cmd.Context(), cluster, name) })
	}
	return cmd
}

// extend fails with a conflict if the object changes meanwhile, so that two extensions add up.
func (c *command) extend(ctx context.Context, cluster *kube.Cluster, name name) error {
	found, err := find(ctx, cluster, name)
	switch {
	case err != nil:
		return err
	case found.raw.GetDeletionTimestamp() != nil:
		return fmt.Errorf("%s is being deleted, so it is too late to extend it", found.title)
	case found.ttl == nil:
		return fmt.Errorf("%s has no ttl, so it stays until it is deleted, and needs no extension", found.title)
	}
	raw, ttl := found.raw, found.ttl.Duration+c.by
	if ttl > usage.LongestTTL {
		return fmt.Errorf("a ttl of %s is more than the %.0fh that are possible; give a smaller --by", ttl, usage.LongestTTL.Hours())
	}
	patch := client.MergeFromWithOptions(raw.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if err := unstructured.SetNestedField(raw.Object, ttl.String(), "spec", "ttl"); err != nil {
		return err
	} else if c.Export {
		return c.Print(raw)
	}
	if err := cluster.Patch(ctx, raw, patch); apierrors.IsNotFound(err) {
		return fmt.Errorf("%s has just been deleted, so it is too late to extend it", found.title)
	} else if err != nil {
		return cluster.Explain(err)
	}
	end := raw.GetCreationTimestamp().Add(ttl)
	fmt.Fprintf(c.Out, "Extended %s until %s.\n", found.title, terminal.Time(end))
	if end.Before(time.Now()) {
		c.Sayf("Warning: that is still %s ago, since a ttl counts from the creation. Extend it by more.", terminal.Age(end, time.Now()))
	}
	return nil
}
