package pause

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// direction is what tells pausing from resuming.
type direction struct {
	paused bool
	// doing, goal and done are the words for the change as it starts, is waited for and ends.
	doing, goal, done string
	// judge is given a tenant that exists.
	judge func(*kube.Cluster, *v1alpha1.TenantCluster) (change.Step, error)
}

type command struct {
	direction

	streams genericiooptions.IOStreams
	change  *change.Flags
}

func newCommand(streams genericiooptions.IOStreams, d direction, cmd *cobra.Command) *cobra.Command {
	c := command{direction: d, streams: streams, change: change.AddFlags(cmd)}
	kube.AddFlags(cmd).RunOnTenant(c.run)
	return cmd
}

func (c command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	raw, err := cluster.RawTenant(ctx, name)
	if err != nil {
		return err
	}
	if c.change.Export {
		return c.export(cluster, raw)
	}
	if err := cluster.Patch(ctx, raw, c.patch()); err != nil {
		return cluster.Explain(err)
	}
	t, err := kube.Decode[v1alpha1.TenantCluster](raw)
	if err != nil {
		return err
	}
	// A change that cannot take effect is an error whether or not the user waits for it.
	if _, err := c.judge(cluster, t); err != nil {
		return err
	}
	fmt.Fprintf(c.streams.ErrOut, "%s tenant %q in namespace %q.\n", c.doing, name, t.Namespace)
	if !c.change.Wait {
		return nil
	}
	return c.wait(ctx, cluster, t)
}

// patch names the one annotation, so that it leaves alone any that were added since the read.
func (c command) patch() client.Patch {
	value := "null"
	if c.paused {
		value = `"true"`
	}
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}}}`, v1alpha1.PausedAnnotation, value))
}

func (c command) export(cluster *kube.Cluster, raw *unstructured.Unstructured) error {
	path := []string{"metadata", "annotations", v1alpha1.PausedAnnotation}
	if !c.paused {
		unstructured.RemoveNestedField(raw.Object, path...)
	} else if err := unstructured.SetNestedField(raw.Object, "true", path...); err != nil {
		return err
	}
	t, err := kube.Decode[v1alpha1.TenantCluster](raw)
	if err != nil {
		return err
	}
	if _, err := c.judge(cluster, t); err != nil {
		fmt.Fprintln(c.streams.ErrOut, "Warning: with this manifest,", err)
	}
	return change.Export(c.streams.Out, raw)
}

func (c command) wait(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	last, err := change.Wait{
		Cluster: cluster, Tenant: t, Goal: c.goal, Progress: c.streams.ErrOut, Timeout: c.change.Timeout,
		Judge: func(now *v1alpha1.TenantCluster) (change.Step, error) {
			switch {
			case now != nil:
				return c.judge(cluster, now)
			case c.paused:
				return change.Step{}, fmt.Errorf("tenant %q was deleted before the pause took effect", t.Name)
			}
			// Resuming lets a held deletion finish, which may be before the condition is seen.
			return change.Step{Done: true}, nil
		},
	}.Run(ctx)
	switch {
	case err != nil:
		return err
	case last == nil:
		fmt.Fprintf(c.streams.ErrOut, "Tenant %q %s, and its deletion has finished.\n", t.Name, c.done)
	default:
		fmt.Fprintf(c.streams.ErrOut, "Tenant %q %s.\n", t.Name, c.done)
	}
	return nil
}
