package hibernate

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/selection"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

func newCommand(streams genericiooptions.IOStreams, c command, cmd *cobra.Command) *cobra.Command {
	c.Command = change.New(cmd, streams)
	selection.Attach(cmd, selection.Action{
		Command: c.Command, Consent: terminal.AddConsent(cmd, streams), Verb: c.verb, Done: c.participle,
		One: c.run, Start: c.start, Await: c.await,
		Check: func(t selection.Tenant) (string, error) { return "", c.check(t) },
	})
	cmd.Flag("yes").Usage = "With --selector or --all, do not ask; required without a terminal"
	return cmd
}

func (c command) run(ctx context.Context, cluster *kube.Cluster, name string) (err error) {
	t := selection.Tenant{Cluster: cluster}
	if t.TenantCluster, t.Raw, err = cluster.RawTenant(ctx, name); err != nil {
		return err
	}
	if err := c.start(ctx, t); err != nil || c.Export {
		return err
	}
	if !c.Wait {
		c.Sayf("Follow it with: %s", cluster.BerthOn(t.TenantCluster, "get", "-w"))
		return nil
	}
	return c.await(ctx, c.Command, t)
}

func (c command) check(t selection.Tenant) error {
	if t.DeletionTimestamp != nil {
		return fmt.Errorf("tenant %q cannot %s: it is being deleted", t.Name, c.goal)
	}
	return t.Cluster.Editable(t.Raw, "spec.hibernated")
}

func (c command) start(ctx context.Context, t selection.Tenant) error {
	if err := c.check(t); err != nil {
		return err
	}
	// The patch then holds the UID, so it fails on another tenant of the same name.
	before := t.Raw.DeepCopy()
	before.SetUID("")
	if err := c.edit(t); err != nil {
		return err
	} else if c.Export {
		return c.Print(t.Raw)
	}
	if err := t.Cluster.Patch(ctx, t.Raw, client.MergeFrom(before)); apierrors.IsNotFound(err) || kube.Replaced(err) {
		return fmt.Errorf("tenant %q was deleted or replaced before it could %s; see what is there now with: %s",
			t.Name, c.goal, t.Cluster.BerthOn(t.TenantCluster, "get"))
	} else if err != nil {
		return t.Cluster.Explain(err)
	}
	c.Sayf("%s tenant %q in namespace %q.", c.doing, t.Name, t.Namespace)
	if !c.Wait && tenantstate.Paused(t.TenantCluster) {
		c.Sayf("%s", change.WhilePaused(t.Cluster, t.TenantCluster).Message)
	}
	return nil
}

func (c command) edit(t selection.Tenant) error {
	if !c.hibernated && t.Status.Sleep.Since != nil {
		used := tenantstate.WakingTime(time.Now(), t.Status.Sleep).Format(time.RFC3339)
		t.Raw.SetAnnotations(labels.Merge(t.Raw.GetAnnotations(), labels.Set{v1alpha1.LastUsedAnnotation: used}))
	}
	// Only an explicit false beats a template.
	if c.hibernated || t.Spec.TemplateName != "" {
		return unstructured.SetNestedField(t.Raw.Object, c.hibernated, "spec", "hibernated")
	}
	unstructured.RemoveNestedField(t.Raw.Object, "spec", "hibernated")
	return nil
}

func (c command) await(ctx context.Context, progress *change.Command, t selection.Tenant) error {
	judge := func(now *v1alpha1.TenantCluster) (change.Step, error) { return c.judge(t.Cluster, t.Name, now) }
	if _, err := progress.Await(ctx, t.Cluster, t.TenantCluster, c.goal, judge); err != nil {
		return err
	}
	progress.Sayf("Tenant %q %s.", t.Name, c.done)
	return nil
}
