package host

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/listing"
	"berth.dev/berth/pkg/cli/internal/usage"
)

func newList(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [NAME]",
		Aliases: []string{"get"},
		Short:   "List hosts",
		Example: `  berth host list -A
  berth host list -l disk=ssd -o wide`,
		Args: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) > 1 {
				_, err = usage.OneName(cmd, args, kube.HostKind.Kind, "host")
			}
			return err
		},
	}
	listing.Attach(cmd, streams, addFlags(cmd), listing.Kind{
		GroupVersionKind: kube.HostKind, Plural: "hosts",
		Header: listing.Row{
			Always: []string{"NAME", "PHASE", "DOMAIN", "CLUSTER", "POOL", "VERSION", "AGE"},
			Wide:   []string{"ADDRESS", "CPUS", "MEMORY", "OS", "MESSAGE"},
		},
		Row: row,
		Find: func(ctx context.Context, cluster *kube.Cluster, name string) (*unstructured.Unstructured, error) {
			list, err := cluster.Find(ctx, kube.Query{Kind: kube.HostKind, Namespace: cluster.Namespace, Name: name})
			if err != nil {
				return nil, cluster.Explain(err)
			} else if len(list.Items) == 0 {
				return nil, notFound(cluster, name)
			}
			return &list.Items[0], nil
		},
		Name: func(arg string) string {
			return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(arg)), "host.berth.dev/")
		},
	})
	return cmd
}

func notFound(cluster *kube.Cluster, name string) error {
	return fmt.Errorf("host %q not found in namespace %q; list all hosts with: %s", name, cluster.Namespace, cluster.Berth("host", "list", "-A"))
}

func row(change kube.Change, age string) (listing.Row, error) {
	host, err := kube.Decode[v1alpha1.Host](change.Object)
	if err != nil {
		return listing.Row{}, err
	}
	phase, claim, machine := string(host.Status.Phase), cmp.Or(host.Status.Claim, &v1alpha1.HostClaim{}), cmp.Or(host.Status.Machine, &v1alpha1.Machine{})
	if change.Gone {
		phase = "Gone"
	}
	var cpus, memory string
	if machine.Memory != nil {
		cpus, memory = strconv.Itoa(int(machine.CPUs)), machine.Memory.String()
	}
	return listing.Row{
		Always: []string{host.Name, phase, host.Spec.FailureDomain, claim.ClusterName, claim.Owner.Name, host.Status.Agent.Version, age},
		Wide:   []string{strings.Join(machine.Addresses[:min(len(machine.Addresses), 1)], ""), cpus, memory, machine.OS, ready(host).Message},
	}, nil
}
