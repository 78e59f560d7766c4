// Package create is the create command.
package create

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"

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

	kube *kube.Flags
	// unprotected says that the user has set --deletion-protection to false.
	unprotected bool
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Create a tenant and wait until it is Ready",
		Example: `  berth create demo
  berth create ci --workers 2
  berth create preview --template standard --ttl 3d --labels team=shop,pull-request=42
  berth create shop -n team-a --replicas 3 --endpoint-type LoadBalancer --deletion-protection
  berth create shop --export > shop.yaml`,
		Args:              usage.OneTenant,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	c := command{Command: change.New(cmd, streams), kube: kube.AddFlags(cmd)}
	flags, workers := addSpecFlags(cmd), addWorkerFlags(cmd)
	labels := cmd.Flags().StringToString("labels", nil, "Labels of the tenant, such as team=shop,tier=dev")
	c.kube.CompleteFlag("template", kube.TemplateKind)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := flags.spec(cmd.Flags().Changed)
		if err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		t := &v1alpha1.TenantCluster{Spec: spec}
		t.SetGroupVersionKind(kube.TenantKind)
		t.Name, c.unprotected = usage.TenantName(args[0]), cmd.Flags().Changed("deletion-protection") && !spec.DeletionProtection
		if t.Labels, err = usage.Labels(*labels); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		if spec.Endpoint.Type == v1alpha1.EndpointGateway && len(validation.IsDNS1123Label(t.Name)) > 0 {
			return usage.Errorf(cmd, "behind the gateway, NAME is part of a host, so it may have no dot and at most 63 characters")
		}
		if t.Namespace, err = c.kube.ExplicitNamespace(); err != nil {
			return err
		}
		pool, err := workers.pool(t)
		if err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		if c.Export {
			return c.export(t, pool)
		}
		return c.create(cmd.Context(), t, pool)
	}
	return cmd
}

// manifest can hold an explicit false, which alone beats a template, and which the Go type leaves out.
func (c command) manifest(t *v1alpha1.TenantCluster) (*unstructured.Unstructured, error) {
	raw, err := kube.Encode(t)
	if err == nil && c.unprotected && t.Spec.TemplateName != "" {
		err = unstructured.SetNestedField(raw.Object, false, "spec", "deletionProtection")
	}
	return raw, err
}

func (c command) export(t *v1alpha1.TenantCluster, pool *v1alpha1.NodePool) error {
	raw, err := c.manifest(t)
	if err != nil {
		return err
	}
	if err := c.Print(raw); err != nil || pool == nil {
		return err
	}
	fmt.Fprintln(c.Out, "---")
	return c.Print(pool)
}

func (c command) create(ctx context.Context, t *v1alpha1.TenantCluster, pool *v1alpha1.NodePool) error {
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	if t.Namespace = cluster.Namespace; pool != nil {
		pool.Namespace = t.Namespace
		if _, err := earlierPool(ctx, cluster, pool); err != nil {
			return err
		}
	}
	if err := c.makeTenant(ctx, cluster, t); err != nil {
		return err
	}
	if pool != nil {
		if err := makePool(ctx, cluster, pool); err != nil {
			return fmt.Errorf("the tenant's NodePool was not made: %w\nThe tenant exists, without workers. Remove it with: %s", err, cluster.BerthOn(t, "delete"))
		}
	}
	if !c.Wait {
		c.Sayf("Follow it with: %s", cluster.BerthOn(t, "get", "-w"))
		return nil
	}
	return c.await(ctx, cluster, t, pool)
}

// makeTenant gives t its UID.
func (c command) makeTenant(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	raw, err := c.manifest(t)
	if err != nil {
		return err
	} else if err := checkTemplate(ctx, cluster, t.Spec); err != nil {
		return err
	}
	if err := cluster.Create(ctx, raw); apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("tenant %q already exists in namespace %q; choose another name, or see it with: %s",
			t.Name, t.Namespace, cluster.BerthOn(t, "describe"))
	} else if err != nil {
		return cluster.Explain(err)
	}
	t.UID = raw.GetUID()
	source := ""
	if t.Spec.TemplateName != "" {
		source = fmt.Sprintf(", from template %q", t.Spec.TemplateName)
	}
	if t.Spec.Version != "" {
		source += ", with Kubernetes " + t.Spec.Version
	}
	c.Sayf("Creating tenant %q in namespace %q%s.", t.Name, t.Namespace, source)
	return nil
}

func (c command) await(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster, pool *v1alpha1.NodePool) error {
	exists := true
	ready, err := c.Await(ctx, cluster, t, "become Ready", func(now *v1alpha1.TenantCluster) (change.Step, error) {
		exists = now != nil && now.DeletionTimestamp == nil
		return change.UntilReady(cluster, t.Name, now)
	})
	if err == nil && pool != nil {
		if err := c.awaitWorkers(ctx, cluster, ready, pool); err != nil {
			return fmt.Errorf("%w\nThe tenant and its pool exist, and the workers start by themselves once they can. Wait for them with: %s\nRemove both with: %s", err,
				cluster.Kubectl("wait", "nodepool/"+pool.Name, "-n", pool.Namespace, "--for=condition=Ready", "--timeout=5m"), cluster.BerthOn(t, "delete", "--purge"))
		}
	}
	if err == nil && hasWorkers(ready) {
		if err := c.awaitTemplateWorkers(ctx, cluster, ready); err != nil {
			return fmt.Errorf("%w\nThe tenant exists, and its workers start by themselves once they can. Remove it with: %s", err, cluster.BerthOn(t, "delete"))
		}
	}
	if err != nil && exists {
		return fmt.Errorf("%w\nThe tenant exists, and starts by itself once it can. Follow it with: %s\nRemove it with: %s",
			err, cluster.BerthOn(t, "get", "-w"), cluster.BerthOn(t, "delete"))
	} else if err != nil {
		return err
	}
	if old := tenantstate.Condition(ready, v1alpha1.ConditionPredecessorKept); old.Status == metav1.ConditionTrue {
		fmt.Fprintln(c.ErrOut, terminal.Line(old.Message))
	}
	if end := ready.Status.ExpiresAt; end != nil && !tenantstate.Asked(ready).DeletionProtection {
		c.Sayf("It is deleted at %s. Keep it for longer with: %s", terminal.Time(end.Time), cluster.BerthOn(t, "extend", "--by", "1d"))
	}
	c.Sayf("Tenant %q is Ready at %s\nGet its kubeconfig with: %s > %s.kubeconfig",
		t.Name, terminal.Cell(tenant.URL(ready)), cluster.BerthOn(t, "kubeconfig"), t.Name)
	return nil
}
