package hibernate

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
)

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
	if raw.GetDeletionTimestamp() != nil {
		return fmt.Errorf("tenant %q cannot %s: it is being deleted", name, c.goal)
	}
	if err := cluster.Editable(raw, "spec.hibernated"); err != nil {
		return err
	}
	patch := client.MergeFrom(raw.DeepCopy())
	if !c.hibernated {
		unstructured.RemoveNestedField(raw.Object, "spec", "hibernated")
	} else if err := unstructured.SetNestedField(raw.Object, true, "spec", "hibernated"); err != nil {
		return err
	}
	if c.change.Export {
		return change.Export(c.streams.Out, raw)
	}
	if err := cluster.Patch(ctx, raw, patch); err != nil {
		return cluster.Explain(err)
	}
	t, err := kube.Decode[v1alpha1.TenantCluster](raw)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.streams.ErrOut, "%s tenant %q in namespace %q.\n", c.doing, name, t.Namespace)
	if !c.change.Wait {
		if tenantstate.Paused(t) {
			fmt.Fprintln(c.streams.ErrOut, change.WhilePaused(cluster, t).Message)
		}
		fmt.Fprintln(c.streams.ErrOut, "Follow it with:", cluster.BerthOn(t, "get", "-w"))
		return nil
	}

	if _, err := (change.Wait{
		Cluster: cluster, Tenant: t, Goal: c.goal, Progress: c.streams.ErrOut, Timeout: c.change.Timeout,
		Judge: func(now *v1alpha1.TenantCluster) (change.Step, error) { return c.judge(cluster, name, now) },
	}).Run(ctx); err != nil {
		return err
	}
	fmt.Fprintf(c.streams.ErrOut, "Tenant %q %s.\n", name, c.done)
	return nil
}
