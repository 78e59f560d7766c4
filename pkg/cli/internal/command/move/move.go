// Package move is the move and drain commands.
package move

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type mover struct {
	*change.Command

	store string
}

// New returns the move command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move NAME --data-store STORE",
		Short: "Move a tenant's data to another store, while it serves",
		Long: "Move a tenant's data to another DataStore, by setting spec.dataStore.name. Berth copies the data, compares\n" +
			"the copy, and switches while it holds the tenant's requests for a moment. No request fails, and no pod restarts.",
		Example:    "  berth move demo --data-store second",
		SuggestFor: []string{"migrate", "mv"},
	}
	m, flags := &mover{Command: change.New(cmd, streams)}, kube.AddFlags(cmd)
	storeFlag(cmd, flags, &m.store, "The DataStore to move to")
	check := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil || m.store != "" {
			return err
		}
		return usage.Errorf(cmd, "move needs --data-store, the DataStore to move to")
	}
	flags.RunOnTenant(m.run)
	return cmd
}

// storeFlag gives cmd --data-store, and a PreRunE that tidies its value.
func storeFlag(cmd *cobra.Command, flags *kube.Flags, store *string, help string) {
	cmd.Flags().StringVar(store, "data-store", "", help)
	// This is how the create command spells it.
	cmd.Flags().StringVar(store, "datastore", "", "")
	cmd.Flags().Lookup("datastore").Hidden = true
	flags.CompleteFlag("data-store", kube.StoreKind)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if *store, err = usage.ObjectName("data-store", *store, kube.StoreKind.Kind); err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		return nil
	}
}

func (m *mover) run(ctx context.Context, cluster *kube.Cluster, name string) error {
	t, raw, err := cluster.RawTenant(ctx, name)
	if err != nil {
		return err
	} else if t.DeletionTimestamp != nil {
		return fmt.Errorf("tenant %q cannot move: it is being deleted", name)
	}
	patch, err := nameStore(cluster, raw, m.store)
	if err != nil {
		return err
	} else if m.Export {
		return m.Print(raw)
	}
	// Whoever may not read stores hears of a mistake from the operator.
	store, err := findStore(ctx, cluster, m.store)
	if errors.Is(err, errNoStore) {
		return err
	}
	for _, field := range []string{"drain", "unschedulable"} {
		if set, _, _ := unstructured.NestedBool(store.Object, "spec", field); set && t.Status.DataStore.Name != m.store {
			return fmt.Errorf("DataStore %s takes no tenant while its spec.%s is true; unset that, or name another store", m.store, field)
		}
	}
	if err := cluster.Patch(ctx, raw, patch); err != nil {
		return cluster.Explain(err)
	}
	m.Sayf("Moving tenant %q in namespace %q to DataStore %s.", name, t.Namespace, m.store)
	if !m.Wait {
		m.Sayf("Follow it with: %s", cluster.BerthOn(t, "describe"))
		return nil
	}
	if _, err := m.Await(ctx, cluster, t, "move", func(now *v1alpha1.TenantCluster) (change.Step, error) { return m.judge(cluster, name, now) }); err != nil {
		return err
	}
	m.Sayf("Tenant %q is in DataStore %s.", name, m.store)
	return nil
}

// nameStore sets spec.dataStore.name, or removes it for "", and returns the patch for that.
func nameStore(cluster *kube.Cluster, raw *unstructured.Unstructured, store string) (client.Patch, error) {
	if err := cluster.Editable(raw, "spec.dataStore.name"); err != nil {
		return nil, err
	}
	patch := client.MergeFrom(raw.DeepCopy())
	if store == "" {
		unstructured.RemoveNestedField(raw.Object, "spec", "dataStore", "name")
		return patch, nil
	}
	return patch, unstructured.SetNestedField(raw.Object, store, "spec", "dataStore", "name")
}

var errNoStore = errors.New("there is no DataStore")

func findStore(ctx context.Context, cluster *kube.Cluster, name string) (*unstructured.Unstructured, error) {
	store := &unstructured.Unstructured{}
	store.SetGroupVersionKind(kube.StoreKind)
	err := cluster.Get(ctx, client.ObjectKey{Name: name}, store)
	if apierrors.IsNotFound(err) && !kube.NotServed(err) {
		return nil, fmt.Errorf("%w %q; list them with: %s", errNoStore, name, cluster.Kubectl("get", "datastores"))
	}
	return store, cluster.Explain(err)
}

func (m *mover) judge(cluster *kube.Cluster, name string, t *v1alpha1.TenantCluster) (change.Step, error) {
	if t == nil || t.DeletionTimestamp != nil {
		return change.Step{}, fmt.Errorf("tenant %q was deleted before it could move", name)
	}
	moving := tenantstate.Condition(t, v1alpha1.ConditionMoving)
	switch {
	case tenantstate.NamedStore(t) != m.store:
		return change.Step{}, fmt.Errorf("tenant %q will not move: something else set spec.dataStore.name to %q", name, tenantstate.NamedStore(t))
	case tenant.Current(t) && t.Status.DataStore.Name == m.store && moving.Status != metav1.ConditionTrue:
		return change.Step{Done: true}, nil
	case tenantstate.Paused(t):
		return change.WhilePaused(cluster, t), nil
	case !tenant.Current(t):
		return change.Step{Unseen: true}, nil
	case moving.Status == metav1.ConditionTrue:
		return change.Step{Message: moving.Message}, nil
	case tenant.Stall(t) != v1alpha1.ReasonValidationFailed:
		return change.Step{}, nil
	}
	return change.Step{}, fmt.Errorf("tenant %q cannot move: %s\nIt stays in DataStore %s. Take the request back with: %s",
		name, tenant.Why(t, v1alpha1.ConditionStalled), t.Status.DataStore.Name, cluster.BerthOn(t, "move", "--data-store", t.Status.DataStore.Name))
}
