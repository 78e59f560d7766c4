// Package restore is the restore command.
package restore

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	*change.Command

	kube    *kube.Flags
	consent *terminal.Consent
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	return newCommand(streams, terminal.Attached(streams.In), time.Now)
}

func newCommand(streams genericiooptions.IOStreams, interactive bool, now func() time.Time) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore NAME (--from BACKUP | --location KEY --bucket BUCKET ... | --undo)",
		Short: "Put a tenant back to a backup, make it from one, or undo a restore",
		Long: "Put a tenant back to a backup. The data that it holds now is kept for the grace period, and --undo\n" +
			"brings it back. A tenant that does not exist is made from the backup; under another name than the\n" +
			"backup's it is a clone, with keys and an address of its own.",
		Example: `  berth restore demo --from before-upgrade
  berth restore demo --undo
  berth restore demo --location KEY --bucket backups --credentials-secret s3 --encryption-secret backup-key`,
		Args: usage.OneTenant,
	}
	c := &command{Command: change.New(cmd, streams), kube: kube.AddFlags(cmd), consent: terminal.AddConsent(cmd, streams)}
	c.consent.Interactive = interactive
	flags := addSpecFlags(cmd)
	cmd.ValidArgsFunction = c.kube.CompleteTenant
	c.kube.CompleteFlag("from", kube.BackupKind)
	c.kube.CompleteFlag("data-store", kube.StoreKind)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := flags.spec(usage.TenantName(args[0]))
		if err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		r := &v1alpha1.TenantRestore{Spec: spec}
		r.SetGroupVersionKind(kube.RestoreKind)
		r.Name = change.TaskName(spec.ClusterName, now())
		if r.Namespace, err = c.kube.ExplicitNamespace(); err != nil {
			return err
		}
		if c.Export {
			return c.Print(r)
		}
		return c.run(cmd.Context(), r)
	}
	return cmd
}

func (c *command) run(ctx context.Context, r *v1alpha1.TenantRestore) error {
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	name := r.Spec.ClusterName
	source, err := origin(ctx, cluster, r.Spec)
	if err != nil {
		return err
	}
	t := &v1alpha1.TenantCluster{}
	err = cluster.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, t)
	if client.IgnoreNotFound(err) != nil {
		return cluster.Explain(err)
	}
	exists := err == nil
	switch {
	case exists:
		if err := c.agree(ctx, cluster, t, source); err != nil {
			return err
		}
	case r.Spec.Undo != nil:
		return fmt.Errorf("tenant %q not found in namespace %q; if it was deleted, first run: %s", name, cluster.Namespace,
			cluster.Berth("undelete", name, "-n", cluster.Namespace))
	default:
		// The name may have retained data, or get a tenant before the restore begins, and nobody has agreed to replace those.
		r.Spec.CreateOnly = !c.consent.Yes
	}

	task := change.Task{Cluster: cluster, Kind: kube.RestoreKind, Object: r}
	if err := task.Start(ctx, false); err != nil {
		return err
	}
	c.Sayf("Restoring tenant %q in namespace %q from %s.", name, cluster.Namespace, source)
	if !exists {
		c.Sayf("No tenant has that name, so the restore creates one.")
	} else if tenantstate.Paused(t) {
		fmt.Fprintln(c.ErrOut, change.WhilePaused(cluster, t).Message)
	}
	if !c.Wait {
		c.Sayf("Follow it with: %s", task.Kubectl("get", "-w"))
		return nil
	}
	done, err := task.Wait(ctx, c.Command)
	if err != nil {
		return err
	}
	c.Sayf("Tenant %q is restored, with %d objects.", name, done.Status.Objects)
	if exists {
		c.Sayf("To take this back, run: %s", cluster.BerthOn(t, "restore", "--undo"))
	}
	if tenantstate.Hibernated(t) {
		c.Sayf("It stays hibernated until: %s", cluster.BerthOn(t, "wake"))
	}
	return nil
}

// agree refuses what the operator would, and asks before anything is replaced.
func (c *command) agree(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster, source string) error {
	if tenantstate.Asked(t).DeletionProtection {
		return fmt.Errorf("tenant %q is protected by spec.deletionProtection, so its data cannot be replaced; lift that with: %s",
			t.Name, cluster.KubectlOn(t, "patch", "--type=merge", "-p", `{"spec":{"deletionProtection":false}}`))
	}
	question := fmt.Sprintf("Replace the data of tenant %q in namespace %q with %s? What it holds now is kept for the grace period.", t.Name, t.Namespace, source)
	return c.consent.Ask(ctx, question, fmt.Sprintf("tenant %q was not restored", t.Name))
}

// origin says what is restored. It refuses a backup that cannot be, so that a slip of the hand
// leaves no TenantRestore waiting.
func origin(ctx context.Context, cluster *kube.Cluster, spec v1alpha1.TenantRestoreSpec) (string, error) {
	if spec.Undo != nil && spec.Undo.Prefix != "" {
		return fmt.Sprintf("the data that is kept under %q", spec.Undo.Prefix), nil
	} else if spec.Undo != nil {
		return "the data that its last restore replaced", nil
	}
	if spec.Source != nil {
		return fmt.Sprintf("%q in bucket %q", spec.Source.Location, spec.Source.Destination.S3.Bucket), nil
	}
	var b v1alpha1.TenantBackup
	err := cluster.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: spec.BackupName}, &b)
	list := cluster.Kubectl("get", "tenantbackups", "-n", cluster.Namespace)
	switch {
	case apierrors.IsNotFound(err) && !kube.NotServed(err):
		return "", fmt.Errorf("backup %q not found in namespace %q; give --location if only the bucket is left, or list the backups with: %s",
			spec.BackupName, cluster.Namespace, list)
	case err != nil:
		return "", cluster.Explain(err)
	case b.Status.Phase == v1alpha1.TaskFailed:
		return "", fmt.Errorf("backup %q failed, so it cannot be restored; list the others with: %s", b.Name, list)
	case b.Spec.ClusterName != spec.ClusterName:
		return fmt.Sprintf("backup %q of tenant %q", b.Name, b.Spec.ClusterName), nil
	}
	return fmt.Sprintf("backup %q", b.Name), nil
}
