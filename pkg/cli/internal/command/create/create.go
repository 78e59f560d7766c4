// Package create is the create command.
package create

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Create a tenant and wait until it is Ready",
		Example: `  berth create demo
  berth create ci --workers 2
  berth create shop -n team-a --replicas 3 --endpoint-type LoadBalancer --deletion-protection
  berth create shop --export > shop.yaml`,
		Args:              usage.OneTenant,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	c := command{Command: change.New(cmd, streams), kube: kube.AddFlags(cmd)}
	flags, workers := addSpecFlags(cmd), addWorkerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := flags.spec(cmd.Flags().Changed)
		if err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		t := &v1alpha1.TenantCluster{Spec: spec}
		t.SetGroupVersionKind(kube.TenantKind)
		t.Name = usage.TenantName(args[0])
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

func (c command) export(t *v1alpha1.TenantCluster, pool *v1alpha1.NodePool) error {
	if err := c.Print(t); err != nil || pool == nil {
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
	if err := cluster.Create(ctx, t); apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("tenant %q already exists in namespace %q; choose another name, or see it with: %s",
			t.Name, t.Namespace, cluster.BerthOn(t, "describe"))
	} else if err != nil {
		return cluster.Explain(err)
	}
	c.Sayf("Creating tenant %q in namespace %q, with Kubernetes %s.", t.Name, t.Namespace, terminal.Line(t.Spec.Version))
	if pool != nil {
		if err := makePool(ctx, cluster, pool); err != nil {
			return fmt.Errorf("the tenant's NodePool was not made: %w\nThe tenant exists, without workers. Remove it with: %s", err, cluster.BerthOn(t, "delete"))
		}
	}
	if !c.Wait {
		c.Sayf("Follow it with: %s", cluster.BerthOn(t, "get", "-w"))
		return nil
	}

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
	if err != nil && exists {
		return fmt.Errorf("%w\nThe tenant exists, and starts by itself once it can. Follow it with: %s\nRemove it with: %s",
			err, cluster.BerthOn(t, "get", "-w"), cluster.BerthOn(t, "delete"))
	} else if err != nil {
		return err
	}
	if old := tenantstate.Condition(ready, v1alpha1.ConditionPredecessorKept); old.Status == metav1.ConditionTrue {
		fmt.Fprintln(c.ErrOut, terminal.Line(old.Message))
	}
	c.Sayf("Tenant %q is Ready at %s\nGet its kubeconfig with: %s > %s.kubeconfig",
		t.Name, terminal.Cell(tenant.URL(ready)), cluster.BerthOn(t, "kubeconfig"), t.Name)
	return nil
}
