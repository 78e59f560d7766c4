// Package backup is the backup command.
package backup

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/destination"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	*change.Command

	kube        *kube.Flags
	destination *destination.Flags
	name        string
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command { return newCommand(streams, time.Now) }

func newCommand(streams genericiooptions.IOStreams, now func() time.Time) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup NAME",
		Short: "Back up a tenant, and print the backup's name",
		Long: "Back up a tenant's data, keys and spec while it serves, and print the TenantBackup's name.\n" +
			"The backup goes to the tenant's spec.backup.destination, unless --bucket names another.",
		Example: `  berth backup demo
  berth backup demo --name before-upgrade
  berth backup demo --bucket backups --credentials-secret s3 --encryption-secret backup-key`,
		Args: usage.OneTenant,
	}
	c := &command{Command: change.New(cmd, streams), kube: kube.AddFlags(cmd), destination: destination.AddFlags(cmd).WithPrefix(cmd)}
	cmd.Flags().StringVar(&c.name, "name", "", "The TenantBackup's name (default: the tenant's, and the time)")
	cmd.ValidArgsFunction = c.kube.CompleteTenant
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b := &v1alpha1.TenantBackup{Spec: v1alpha1.TenantBackupSpec{ClusterName: usage.TenantName(args[0])}}
		b.SetGroupVersionKind(kube.BackupKind)
		var err error
		if c.name, err = usage.ObjectName("name", c.name, kube.BackupKind.Kind); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		b.Name = cmp.Or(c.name, change.TaskName(b.Spec.ClusterName, now()))
		if b.Spec.Destination, err = c.destination.Destination(); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		if b.Namespace, err = c.kube.ExplicitNamespace(); err != nil {
			return err
		}
		if c.Export {
			return c.Print(b)
		}
		return c.run(cmd.Context(), b)
	}
	return cmd
}

func (c *command) run(ctx context.Context, b *v1alpha1.TenantBackup) error {
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	t, err := cluster.Tenant(ctx, b.Spec.ClusterName)
	if err != nil {
		return err
	}
	if b.Spec.Destination == nil && tenantstate.Asked(t).Backup.Destination == nil {
		return fmt.Errorf("tenant %q has no spec.backup.destination; give %s, or set one with: %s", t.Name, destination.Required, cluster.KubectlOn(t, "edit"))
	}
	task := change.Task{Cluster: cluster, Kind: kube.BackupKind, Object: b}
	if err := task.Start(ctx, c.name != ""); err != nil {
		return err
	}
	c.Sayf("Backing up tenant %q in namespace %q as %q.", t.Name, t.Namespace, b.Name)
	if tenantstate.Paused(t) {
		c.Sayf("The tenant is paused, so the backup holds the spec that Berth last accepted.")
	}

	if c.Wait {
		done, err := task.Wait(ctx, c.Command)
		if err != nil {
			return err
		}
		c.Sayf("The backup is complete, with %d objects.\nLocation: %s", done.Status.Objects, terminal.Line(done.Status.Location))
	} else {
		c.Sayf("Follow it with: %s", task.Kubectl("get", "-w"))
	}
	_, err = fmt.Fprintln(c.Out, b.Name)
	return err
}
