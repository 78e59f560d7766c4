// Package upgrade is the upgrade command.
package upgrade

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	*change.Command

	target string
	plan   bool
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade NAME --version VERSION",
		Short: "Move a tenant to another Kubernetes release",
		Long: "Move a tenant's control plane to another Kubernetes release, one minor version at a time.\n" +
			"Node pools follow by themselves. Other nodes are their owner's to upgrade.",
		Example: `  berth upgrade demo --version v1.34.3 --plan
  berth upgrade demo --version v1.34.3`,
	}
	c := &command{Command: change.New(cmd, streams)}
	cmd.Flags().StringVar(&c.target, "version", "", "The Kubernetes release to reach")
	cmd.Flags().BoolVar(&c.plan, "plan", false, "Change nothing; list the steps, the kubelets that would block one, and the APIs in use that are removed")
	kube.AddFlags(cmd).RunOnTenant(c.run)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case !cmd.Flags().Changed("version"):
			return usage.Errorf(cmd, "upgrade needs --version, the Kubernetes release to reach")
		case c.plan && c.Export:
			return usage.Errorf(cmd, "--plan cannot be combined with --export")
		}
		var err error
		if c.target, err = usage.KubernetesVersion(c.target); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		return nil
	}
	return cmd
}

func (c *command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	t, raw, err := cluster.RawTenant(ctx, name)
	if err != nil {
		return err
	}
	if err := cluster.Editable(t, "spec.version (unless its Cluster's topology does)"); err != nil && !c.plan {
		return err
	}
	steps, err := route(t, c.target)
	switch {
	case err != nil:
		return fmt.Errorf("tenant %q cannot move to %s: %w", name, c.target, err)
	case c.plan:
		return survey(ctx, cluster, t, steps).report(c.Out)
	case c.Export:
		if err := unstructured.SetNestedField(raw.Object, c.target, "spec", "version"); err != nil {
			return err
		}
		unstructured.RemoveNestedField(raw.Object, "metadata", "annotations", v1alpha1.MinimumVersionAnnotation)
		return c.Print(raw)
	}
	return c.upgrade(ctx, cluster, t, steps)
}

// route returns the versions that the tenant would pass through: none if it runs the target.
func route(t *v1alpha1.TenantCluster, target string) ([]string, error) {
	switch running := t.Status.Version; {
	case t.DeletionTimestamp != nil:
		return nil, errors.New("it is being deleted")
	case running == target:
		return nil, nil
	case running == "":
		return []string{target}, nil
	case kubeversion.Minor(target) < kubeversion.Minor(running):
		return nil, fmt.Errorf("it runs %s, and Kubernetes cannot go back a minor version; choose a v1.%d release or a newer one",
			terminal.Line(running), kubeversion.Minor(running))
	}
	return kubeversion.Steps(t.Status.Version, target, t.Status.StepReleases)
}

func (c *command) upgrade(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster, steps []string) error {
	if holder := t.Annotations[v1alpha1.RolloutAnnotation]; holder != "" && kubeversion.Compare(c.target, tenantstate.Target(t)) < 0 {
		c.Sayf("Warning: rollout %q is changing the tenant, and will count this as a failure.", holder)
	}
	if tenant.WantedVersion(t) != c.target || tenantstate.Minimum(t) != "" {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
			`{"metadata":{"annotations":{%q:null}},"spec":{"version":%q}}`, v1alpha1.MinimumVersionAnnotation, c.target))
		if err := cluster.Patch(ctx, t, patch); err != nil {
			return cluster.Explain(err)
		}
	}
	if len(steps) > 0 {
		c.Sayf("Moving tenant %q in namespace %q to %s.", t.Name, t.Namespace, terminal.Line(strings.Join(steps, ", then ")))
	} else {
		c.Sayf("The control plane of tenant %q is at %s already.", t.Name, c.target)
	}
	if !c.Wait {
		c.Sayf("Follow it with: %s", cluster.BerthOn(t, "get", "-w"))
		return nil
	}

	goal := goal{cluster: cluster, name: t.Name, target: c.target}
	last, err := c.Await(ctx, cluster, t, "reach "+c.target, goal.judge)
	switch {
	case err != nil:
		return err
	case goal.reached(last):
		c.Sayf("Tenant %q runs %s.", t.Name, c.target)
	default:
		c.Sayf("The control plane of tenant %q runs %s. %s", t.Name, c.target, tenant.Why(last, v1alpha1.ConditionReconciling))
	}
	return nil
}
