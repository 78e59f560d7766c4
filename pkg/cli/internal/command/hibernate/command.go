package hibernate

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
)

func newCommand(streams genericiooptions.IOStreams, c command, cmd *cobra.Command) *cobra.Command {
	c.Command = change.New(cmd, streams)
	kube.AddFlags(cmd).RunOnTenant(c.run)
	return cmd
}

func (c command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	t, raw, err := cluster.RawTenant(ctx, name)
	if err != nil {
		return err
	}
	if t.DeletionTimestamp != nil {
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
	if !c.hibernated && t.Status.Sleep.Since != nil {
		used := tenantstate.WakingTime(time.Now(), t.Status.Sleep).Format(time.RFC3339)
		raw.SetAnnotations(labels.Merge(raw.GetAnnotations(), labels.Set{v1alpha1.LastUsedAnnotation: used}))
	}
	if c.Export {
		return c.Print(raw)
	}
	if err := cluster.Patch(ctx, raw, patch); err != nil {
		return cluster.Explain(err)
	}
	c.Sayf("%s tenant %q in namespace %q.", c.doing, name, t.Namespace)
	if !c.Wait {
		if tenantstate.Paused(t) {
			fmt.Fprintln(c.ErrOut, change.WhilePaused(cluster, t).Message)
		}
		c.Sayf("Follow it with: %s", cluster.BerthOn(t, "get", "-w"))
		return nil
	}

	if _, err := c.Await(ctx, cluster, t, c.goal, func(now *v1alpha1.TenantCluster) (change.Step, error) { return c.judge(cluster, name, now) }); err != nil {
		return err
	}
	c.Sayf("Tenant %q %s.", name, c.done)
	return nil
}
