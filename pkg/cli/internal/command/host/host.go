// Package host is the host command, and those under it.
package host

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "host",
		Aliases: []string{"hosts"},
		Short:   "Add and list the machines that node pools use",
		Long:    "Add and list the machines that node pools use. To remove one: kubectl delete host NAME",
	}
	return usage.Group(cmd, "add, list, retry and reuse, and kubectl delete host removes one",
		newAdd(streams), newList(streams), newRetry(streams), newReuse(streams))
}

// find reads the Host that a command's only argument names.
func find(cmd *cobra.Command, args []string, connection *kube.Flags) (*kube.Cluster, *v1alpha1.Host, error) {
	name, err := usage.OneName(cmd, args, kube.HostKind.Kind, "host")
	if err != nil {
		return nil, nil, err
	}
	cluster, err := connection.Connect()
	if err != nil {
		return nil, nil, err
	}
	host := &v1alpha1.Host{}
	if err := cluster.Get(cmd.Context(), client.ObjectKey{Namespace: cluster.Namespace, Name: name}, host); apierrors.IsNotFound(err) && !kube.NotServed(err) {
		return nil, nil, notFound(cluster, name)
	} else if err != nil {
		return nil, nil, cluster.Explain(err)
	}
	return cluster, host, nil
}

func addFlags(cmd *cobra.Command) *kube.Flags {
	flags := kube.AddFlags(cmd)
	cmd.Flag("namespace").Usage = "The host's namespace (default: the context's)"
	return flags
}

func ready(host *v1alpha1.Host) metav1.Condition {
	return tenantstate.Condition(host, v1alpha1.ConditionReady)
}

// await follows a Host until the operator has seen its spec, and done accepts it.
func await(
	ctx context.Context, cluster *kube.Cluster, host *v1alpha1.Host, c *change.Command, done func(*v1alpha1.Host) (bool, error),
) (*v1alpha1.Host, error) {
	return change.WaitFor(ctx, c, cluster, kube.HostKind, host, func(now *v1alpha1.Host) (change.Step, error) {
		switch {
		case now == nil || now.DeletionTimestamp != nil:
			return change.Step{}, fmt.Errorf("host %q is being deleted", host.Name)
		case meta.IsStatusConditionTrue(now.Status.Conditions, v1alpha1.ConditionPaused):
			return change.Step{Message: "The host is paused."}, nil
		case now.Status.ObservedGeneration < host.Generation:
			return change.Step{Unseen: true}, nil
		}
		finished, err := done(now)
		if finished || err != nil {
			return change.Step{Done: finished}, err
		}
		return change.Step{Message: ready(now).Message}, nil
	})
}
