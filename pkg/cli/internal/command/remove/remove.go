// Package remove is the delete command.
package remove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kept"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/selection"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	*change.Command

	consent *terminal.Consent
	purge   bool
	id      string
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	return newCommand(streams, terminal.Attached(streams.In))
}

func newCommand(streams genericiooptions.IOStreams, interactive bool) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete (NAME | -l SELECTOR | --all)",
		Short: "Delete a tenant and wait until it is gone",
		Long: "Delete a tenant and wait until it is gone. Its data and keys are kept for a grace period, seven\n" +
			"days by default, in which berth undelete brings it back. --purge erases them at once, also those\n" +
			"of a tenant that is already deleted. --export prints what would be deleted.\n" +
			"--selector and --all list living tenants and ask once. They leave out the unclaimed tenants of pools.",
		Example: `  berth delete demo
  berth delete shop -n team-a --purge --yes
  berth delete -l pull-request=42`,
		SuggestFor: []string{"remove", "rm"},
	}
	c := &command{Command: change.New(cmd, streams), consent: terminal.AddConsent(cmd, streams)}
	c.consent.Interactive = interactive
	cmd.Flags().BoolVar(&c.purge, "purge", false, "Erase the data and keys at once, for good")
	cmd.Flags().StringVar(&c.id, "id", "", "With --purge: erase only what berth get --deleted lists under this ID, and no living tenant")
	selection.Attach(cmd, selection.Action{
		Command: c.Command, Consent: c.consent, Verb: "Delete", Done: "deleted", One: c.run, Start: c.start, Await: c.await,
		Check: func(t selection.Tenant) (string, error) {
			return c.outcome(t.TenantCluster), check(t.Cluster, t.TenantCluster)
		},
	})
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if cmd.Flags().Changed("id") && len(args) == 0 {
			return usage.Errorf(cmd, "--id needs the name of a tenant, in place of --selector or --all")
		}
		if cmd.Flags().Changed("id") && (!c.purge || strings.TrimSpace(c.id) == "") {
			return usage.Errorf(cmd, "--id needs --purge, and an ID that berth get --deleted lists")
		}
		return nil
	}
	return cmd
}

func (c *command) run(ctx context.Context, cluster *kube.Cluster, name string) (err error) {
	named := client.ObjectKey{Namespace: cluster.Namespace, Name: name}
	if c.purge && (c.id != "" || apierrors.IsNotFound(cluster.Get(ctx, named, &v1alpha1.TenantCluster{}))) {
		return c.purgeKept(ctx, cluster, name)
	}
	t := selection.Tenant{Cluster: cluster}
	if t.TenantCluster, t.Raw, err = cluster.RawTenant(ctx, name); err != nil {
		return err
	}
	if !c.Export {
		if err := check(cluster, t.TenantCluster); err != nil {
			return err
		}
		question := fmt.Sprintf("Delete tenant %q in namespace %q? %s", name, t.Namespace, c.outcome(t.TenantCluster))
		if err := c.consent.Ask(ctx, question, fmt.Sprintf("tenant %q was not deleted", name)); err != nil {
			return err
		}
	}
	if err := c.start(ctx, t); err != nil || c.Export || !c.Wait {
		return err
	}
	return c.await(ctx, c.Command, t)
}

func check(cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	if tenantstate.ControlPlane(t) != "" {
		return fmt.Errorf("tenant %q belongs to Cluster API; delete it with: %s", t.Name,
			cluster.Kubectl("delete", "clusters.cluster.x-k8s.io", t.Name, "-n", t.Namespace))
	}
	if tenantstate.Asked(t).DeletionProtection {
		return fmt.Errorf("tenant %q is protected by spec.deletionProtection; lift that with: %s",
			t.Name, cluster.KubectlOn(t, "patch", "--type=merge", "-p", `{"spec":{"deletionProtection":false}}`))
	}
	return nil
}

func (c *command) start(ctx context.Context, selected selection.Tenant) error {
	cluster, t := selected.Cluster, selected.TenantCluster
	if c.Export {
		return c.Print(selected.Raw)
	}
	if err := c.remove(ctx, cluster, t); err != nil {
		return err
	}
	c.Sayf("Deleting tenant %q in namespace %q. %s", t.Name, t.Namespace, c.outcome(t))
	if claim := tenant.Claim(t); claim != "" {
		c.Sayf("Its claim stays, and gets no other tenant. Delete that with: %s", cluster.Berth("release", claim, "-n", t.Namespace))
	}
	if !c.Wait && tenantstate.Paused(t) {
		fmt.Fprintln(c.ErrOut, judge(cluster, t).Message)
	}
	return nil
}

func (c *command) await(ctx context.Context, progress *change.Command, selected selection.Tenant) error {
	cluster, t := selected.Cluster, selected.TenantCluster
	untilGone := func(now *v1alpha1.TenantCluster) (change.Step, error) { return judge(cluster, now), nil }
	if _, err := progress.Await(ctx, cluster, t, "be deleted", untilGone); err != nil {
		return err
	}
	if !c.erases(t) && t.Status.ID != "" && t.Status.Version != "" {
		awaitListed(ctx, cluster, t)
	}
	progress.Sayf("Tenant %q is deleted.", t.Name)
	if c.purge {
		nameEarlier(ctx, progress, cluster, t)
	}
	return nil
}

// remove ties each write to the UID of the tenant that the user agreed to.
func (c *command) remove(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	replaced := fmt.Errorf("tenant %q was replaced by another of the same name, which was not deleted; see it with: %s", t.Name, cluster.BerthOn(t, "describe"))
	// This is the tenant's own, since a failure must put back no more than was there.
	policy := t.Spec.DeletionPolicy
	if c.purge && policy != v1alpha1.DeletionPolicyPurge {
		if err := setPolicy(ctx, cluster, t, v1alpha1.DeletionPolicyPurge); kube.Replaced(err) {
			return replaced
		} else if err != nil {
			return fmt.Errorf("tenant %q was not deleted: %w", t.Name, cluster.Explain(err))
		}
	}
	err := client.IgnoreNotFound(cluster.Delete(ctx, t, client.Preconditions{UID: &t.UID}))
	switch {
	case apierrors.IsConflict(err):
		return replaced
	case err != nil && c.purge:
		// A later deletion must not purge because of this one.
		return errors.Join(cluster.Explain(err), cluster.Explain(setPolicy(context.WithoutCancel(ctx), cluster, t, policy)))
	default:
		return cluster.Explain(err)
	}
}

// awaitListed gives the operator the moment that it needs to list what it has kept. With a grace period of zero, that never comes.
func awaitListed(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) {
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 3*time.Second, true, func(ctx context.Context) (bool, error) {
		entries, err := kept.Of(ctx, cluster, t.Name, t.Status.ID)
		return slices.ContainsFunc(entries, func(e *v1alpha1.DeletedTenant) bool { return e.Status.Cause != v1alpha1.KeptReplaced }), err
	})
}

func (c *command) erases(t *v1alpha1.TenantCluster) bool {
	return c.purge || tenantstate.Asked(t).DeletionPolicy == v1alpha1.DeletionPolicyPurge
}

func (c *command) outcome(t *v1alpha1.TenantCluster) string {
	return "Its data and keys will be " + c.fate(t) + "."
}

func (c *command) fate(t *v1alpha1.TenantCluster) string {
	switch {
	case c.erases(t):
		return "erased for good"
	case tenantstate.Asked(t).DeletionPolicy == v1alpha1.DeletionPolicyRetain:
		return "retained for a later tenant of the same name"
	case t.Status.Version == "":
		return "kept only if it has stored something, since it has never been Ready"
	default:
		return "kept for the grace period, in which berth undelete brings it back"
	}
}

func judge(cluster *kube.Cluster, t *v1alpha1.TenantCluster) change.Step {
	switch {
	case t == nil:
		return change.Step{Done: true}
	case tenantstate.Paused(t):
		return change.Step{Message: "The tenant is paused, so its deletion waits until you run: " + cluster.Unpause(t)}
	case t.Status.Phase != v1alpha1.TenantTerminating:
		return change.Step{Unseen: true}
	}
	return change.Step{Message: tenant.Ready(t).Message}
}
