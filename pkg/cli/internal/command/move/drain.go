package move

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type drainer struct {
	*change.Command

	target string
}

// NewDrain returns the drain command.
func NewDrain(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drain STORE",
		Short: "Move all tenants off a store, while they serve",
		Long: "Move all tenants off a DataStore, by setting its spec.drain. Each goes to the store with the fewest tenants,\n" +
			"or to --data-store. The command changes spec.dataStore.name of the tenants where that is needed.\n" +
			"The store takes no new tenants until you set spec.drain to false.",
		Example: "  berth drain default\n  berth drain default --data-store second",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usage.Errorf(cmd, "drain takes the name of one DataStore, but got %d", len(args))
			}
			return nil
		},
	}
	d, flags := &drainer{Command: change.New(cmd, streams)}, kube.AddFlags(cmd, "namespace")
	storeFlag(cmd, flags, &d.target, "The DataStore to move to (default: for each tenant, the least used)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := strings.ToLower(strings.TrimSpace(args[0]))
		if name == d.target {
			return usage.Errorf(cmd, "--data-store must name another store than the one to drain")
		}
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		return d.run(cmd.Context(), cluster, name)
	}
	return cmd
}

func (d *drainer) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	store, err := findStore(ctx, cluster, name)
	if err == nil && d.target != "" {
		_, err = findStore(ctx, cluster, d.target)
	}
	if err != nil {
		return err
	}
	patch := client.MergeFrom(store.DeepCopy())
	if err := unstructured.SetNestedField(store.Object, true, "spec", "drain"); err != nil {
		return err
	} else if d.Export {
		return d.Print(store)
	}
	if err := d.redirect(ctx, cluster, name); err != nil {
		return err
	} else if err := cluster.Patch(ctx, store, patch); err != nil {
		return cluster.Explain(err)
	}
	if d.Sayf("Draining DataStore %s.", name); !d.Wait {
		return nil
	}
	drained, err := change.WaitFor(ctx, d.Command, cluster, kube.StoreKind, store, func(now *v1alpha1.DataStore) (change.Step, error) {
		return judgeDrain(cluster, now)
	})
	if err != nil {
		return err
	}
	if d.Sayf("DataStore %s has no tenants.", name); drained != nil && drained.Status.RetainedTenants > 0 {
		d.Sayf("It still keeps data that no tenant uses, which you must purge before you can delete it. List that with: %s", cluster.Berth("get", "--deleted", "-A"))
	}
	return nil
}

// redirect changes the tenants that would otherwise stay, or go elsewhere than they should. It changes none if any cannot be changed.
func (d *drainer) redirect(ctx context.Context, cluster *kube.Cluster, store string) error {
	list, err := cluster.Find(ctx, kube.Query{Kind: kube.TenantKind})
	if err != nil {
		return cluster.Explain(err)
	}
	patches := map[*unstructured.Unstructured]client.Patch{}
	for i := range list.Items {
		raw := &list.Items[i]
		t, err := kube.Decode[v1alpha1.TenantCluster](raw)
		if err != nil {
			return err
		}
		if named := tenantstate.NamedStore(t); named == store || named == "" && d.target != "" && t.Status.DataStore.Name == store {
			if patches[raw], err = nameStore(cluster, raw, d.target); err != nil {
				return err
			}
			// Without a name of its own, the tenant would have its template's again.
			if template := tenantstate.Template(t); d.target == "" && template != nil && strings.EqualFold(strings.TrimSpace(template.Tenant.DataStore.Name), store) {
				if err := unstructured.SetNestedField(raw.Object, "", "spec", "dataStore", "name"); err != nil {
					return err
				}
			}
		}
	}
	for raw, patch := range patches {
		if err := cluster.Patch(ctx, raw, patch); err != nil {
			return cluster.Explain(err)
		}
		d.Sayf("Changed spec.dataStore.name of tenant %q in namespace %q.", raw.GetName(), raw.GetNamespace())
	}
	return nil
}

func judgeDrain(cluster *kube.Cluster, store *v1alpha1.DataStore) (change.Step, error) {
	switch {
	case store == nil:
		return change.Step{Done: true}, nil
	case !store.Spec.Drain:
		return change.Step{}, fmt.Errorf("DataStore %s will not be drained: something else set spec.drain to false", store.Name)
	case store.Status.ObservedGeneration < store.Generation:
		return change.Step{Unseen: true}, nil
	case store.Status.Tenants == 0:
		return change.Step{Done: true}, nil
	}
	return change.Step{Message: fmt.Sprintf("Tenants left: %d. The condition Moving of each says what it waits for; find them with: %s",
		store.Status.Tenants, cluster.Berth("get", "-A", "-o", "wide"))}, nil
}
