// Package undelete is the undelete command.
package undelete

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kept"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// appearTimeout is the time that the operator has to create the TenantCluster and give it its ID.
const appearTimeout = 30 * time.Second

type command struct {
	*change.Command

	consent *terminal.Consent
	id      string
	replace bool
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undelete NAME",
		Short: "Bring back a deleted tenant and wait until it is Ready",
		Long: "Bring back a deleted tenant with its data, keys, spec and address. If its namespace was\n" +
			"deleted too, create that again first; only the platform's admin can then bring the tenant back.",
		Example: `  berth get --deleted
  berth undelete demo
  berth undelete shop -n team-a --replace`,
	}
	c := &command{Command: change.New(cmd, streams), consent: terminal.AddConsent(cmd, streams)}
	cmd.Flags().StringVar(&c.id, "id", "", "Which of several deleted tenants of this name, as berth get --deleted shows it")
	cmd.Flags().BoolVar(&c.replace, "replace", false, "Delete a newer tenant of the same name, which is then kept in turn")
	kube.AddFlags(cmd).RunOnTenant(c.run)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	return cmd
}

func (c *command) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	entry, err := c.choose(ctx, cluster, name)
	if err != nil {
		return err
	}
	action := v1alpha1.ActionUndelete
	if c.replace {
		action = v1alpha1.ActionReplace
	}
	if c.Export {
		entry.Spec.Action = action
		return c.Print(entry)
	}
	if c.replace {
		question := fmt.Sprintf("Delete the present tenant %q in namespace %q, which is kept in turn, and bring back %s?",
			name, cluster.Namespace, kept.Describe(entry))
		if err := c.consent.Ask(ctx, question, fmt.Sprintf("tenant %q was not replaced", name)); err != nil {
			return err
		}
	}
	if err := kept.Ask(ctx, cluster, entry, action); err != nil {
		return err
	}
	c.Sayf("Bringing back tenant %q in namespace %q: %s.", name, cluster.Namespace, kept.Describe(entry))
	if !c.Wait {
		return nil
	}
	if err := kept.Await(ctx, cluster, entry, c.Command); err != nil {
		return err
	}
	return c.awaitReady(ctx, cluster, entry.Status)
}

// choose never guesses among several, since the newest may be the empty one that a mistake made.
func (c *command) choose(ctx context.Context, cluster *kube.Cluster, name string) (*v1alpha1.DeletedTenant, error) {
	entries, err := kept.Of(ctx, cluster, name, c.id)
	if err != nil {
		return nil, err
	}
	all := len(entries)
	entries = slices.DeleteFunc(entries, func(e *v1alpha1.DeletedTenant) bool { return e.Status.Cause == v1alpha1.KeptReplaced })
	switch {
	case len(entries) == 1:
		return entries[0], nil
	case all == 0:
		return nil, kept.NotFound(cluster, name, c.id)
	case len(entries) == 0:
		return nil, fmt.Errorf("tenant %q is not deleted; what is kept is its data from before a restore. Go back to that with: %s",
			name, cluster.Berth("restore", name, "-n", cluster.Namespace, "--undo"))
	}
	var choices []string
	for _, entry := range entries {
		choices = append(choices, kept.Describe(entry))
	}
	return nil, fmt.Errorf("%d deleted tenants have the name %q; choose one with --id: %s", len(entries), name, strings.Join(choices, ", "))
}

func (c *command) awaitReady(ctx context.Context, cluster *kube.Cluster, was v1alpha1.DeletedTenantStatus) error {
	t := &v1alpha1.TenantCluster{}
	// A tenant that Git applied meanwhile may still show why it had to wait.
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, appearTimeout, true, func(ctx context.Context) (bool, error) {
		err := cluster.Get(ctx, client.ObjectKey{Namespace: was.TenantNamespace, Name: was.TenantName}, t)
		return err == nil && (t.Status.ID == was.ID || t.Status.Phase == v1alpha1.TenantPending), client.IgnoreNotFound(err)
	})
	if err != nil && t.UID == "" {
		return fmt.Errorf("tenant %q has not appeared: %w; see what is kept with: %s", was.TenantName, cluster.Explain(err), cluster.Berth("get", "--deleted", "-A"))
	}
	t, err = c.Await(ctx, cluster, t, "become Ready", func(now *v1alpha1.TenantCluster) (change.Step, error) {
		if now != nil && tenantstate.InHibernation(now) {
			return change.Step{Done: true}, nil
		}
		return change.UntilReady(cluster, was.TenantName, now)
	})
	if err != nil {
		return err
	}
	c.Sayf("Tenant %q is back, and %s at %s", t.Name, t.Status.Phase, terminal.Cell(tenant.URL(t)))
	return nil
}
