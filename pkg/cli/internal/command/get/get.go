// Package get is the get command.
package get

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/listing"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get [NAME]",
		Aliases: []string{"list"},
		Short:   "List tenants",
		Example: `  berth get -A
  berth get -l tier=production -o wide
  berth get -A -L team,tier
  berth get demo -w
  berth get --deleted -A
  berth get demo -o jsonpath='{.status.endpoint.host}'`,
		Args: usage.OptionalTenant,
	}
	flags := kube.AddFlags(cmd)
	cmd.ValidArgsFunction = flags.CompleteTenant
	ends := claimEnds{}
	use := listing.Attach(cmd, streams, flags, listing.Kind{
		GroupVersionKind: kube.TenantKind, Plural: "tenants", Name: usage.TenantName, Row: ends.row, Prepare: ends.load,
		Find: func(ctx context.Context, cluster *kube.Cluster, name string) (*unstructured.Unstructured, error) {
			_, raw, err := cluster.RawTenant(ctx, name)
			return raw, err
		},
		Header: listing.Row{
			Always: []string{"NAME", "PHASE", "READY", "VERSION", "NODES", "ENDPOINT", "AGE"},
			Sparse: []string{"EXPIRES"},
			Wide:   []string{"PODS", "KUBELETS", "STORE", "MESSAGE"},
		},
	})
	deleted := cmd.Flags().Bool("deleted", false, "List the deleted tenants that can be brought back, and the data that restores replaced")
	cmd.PreRun = func(*cobra.Command, []string) {
		if *deleted {
			use(deletedKind)
		}
	}
	return cmd
}

func (ends claimEnds) row(change kube.Change, age string) (listing.Row, error) {
	t, err := kube.Decode[v1alpha1.TenantCluster](change.Object)
	if err != nil {
		return listing.Row{}, err
	}
	ready, phase := tenant.Ready(t), string(t.Status.Phase)
	switch {
	case change.Gone:
		// A watch with a selector also loses a tenant whose labels change.
		phase = "Gone"
	case tenantstate.Paused(t) && t.Status.Phase != v1alpha1.TenantPaused:
		phase = strings.TrimPrefix(phase+",Paused", ",")
	}
	version := t.Status.Version
	if next := tenant.NextVersion(t); next != "" {
		version += "->" + next
	}
	nodes, kubelets := "<unknown>", "<unknown>"
	if seen := t.Status.Nodes; seen != nil {
		nodes, kubelets = fmt.Sprintf("%d/%d", seen.Ready, seen.Total), strings.Join(seen.Versions, ",")
	}
	return listing.Row{
		Always: []string{t.Name, phase, cmp.Or(string(ready.Status), "Unknown"), version, nodes, tenant.URL(t), age},
		Sparse: []string{ends.of(t)},
		Wide:   []string{fmt.Sprintf("%d/%d", t.Status.ReadyReplicas, t.Status.Replicas), kubelets, t.Status.DataStore.Name, ready.Message},
	}, nil
}
