package pause

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// command is for either pausing or resuming.
type command struct {
	*change.Command

	paused bool
	// doing, goal and done are the words for the change as it starts, is waited for and ends.
	doing, goal, done string
	// judge is given a tenant that exists.
	judge func(*kube.Cluster, *v1alpha1.TenantCluster) (change.Step, error)
}

func newCommand(streams genericiooptions.IOStreams, c command, cmd *cobra.Command) *cobra.Command {
	c.Command = change.New(cmd, streams)
	kube.AddFlags(cmd).RunOnTenant(c.run)
	return cmd
}

func (c command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	_, raw, err := cluster.RawTenant(ctx, name)
	if err != nil {
		return err
	}
	// The patch names the one annotation, so it leaves alone any that were added since the read.
	patch, path := client.MergeFrom(raw.DeepCopy()), []string{"metadata", "annotations", v1alpha1.PausedAnnotation}
	if !c.paused {
		unstructured.RemoveNestedField(raw.Object, path...)
	} else if err := unstructured.SetNestedField(raw.Object, "true", path...); err != nil {
		return err
	}
	if !c.Export {
		if err := cluster.Patch(ctx, raw, patch); err != nil {
			return cluster.Explain(err)
		}
	}
	t, err := kube.Decode[v1alpha1.TenantCluster](raw)
	if err != nil {
		return err
	}
	// A change that cannot take effect is an error whether or not the user waits for it.
	if _, err := c.judge(cluster, t); err != nil && !c.Export {
		return err
	} else if err != nil {
		c.Sayf("Warning: with this manifest, %v", err)
	}
	if c.Export {
		return c.Print(raw)
	}
	c.Sayf("%s tenant %q in namespace %q.", c.doing, name, t.Namespace)
	if !c.Wait {
		return nil
	}
	return c.wait(ctx, cluster, t)
}

func (c command) wait(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	last, err := c.Await(ctx, cluster, t, c.goal, func(now *v1alpha1.TenantCluster) (change.Step, error) {
		switch {
		case now != nil:
			return c.judge(cluster, now)
		case c.paused:
			return change.Step{}, fmt.Errorf("tenant %q was deleted before the pause took effect", t.Name)
		}
		// Resuming lets a held deletion finish, which may be before the condition is seen.
		return change.Step{Done: true}, nil
	})
	switch {
	case err != nil:
		return err
	case last == nil:
		c.Sayf("Tenant %q %s, and its deletion has finished.", t.Name, c.done)
	default:
		c.Sayf("Tenant %q %s.", t.Name, c.done)
	}
	return nil
}
