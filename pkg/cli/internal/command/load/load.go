// Package load is the load command.
package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type command struct {
	streams genericiooptions.IOStreams
	timeout time.Duration
}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load NAME ARCHIVE",
		Short: "Put the images of an archive on a tenant's pods and microVMs that are nodes",
		Long: "Put the images of an archive on each of a tenant's nodes that is a pod or a microVM. The archive is\n" +
			"one from docker save or podman save, plain or gzipped, or - for standard input. The images stay\n" +
			"through restarts. A node that is added later does not have them.",
		Example: `  berth load ci app.tar
  docker save app:test | berth load ci -`,
	}
	c := &command{streams: streams}
	usage.DurationVar(cmd.Flags(), &c.timeout, "timeout", 10*time.Minute, "How long each node may take")
	flags := kube.AddFlags(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) != 2 {
			return usage.Errorf(cmd, "give the tenant's NAME and one ARCHIVE, such as the file that docker save -o writes")
		} else if c.timeout <= 0 {
			return usage.Errorf(cmd, "--timeout must be more than 0")
		}
		return usage.OneTenant(cmd, args[:1])
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		return c.run(cmd.Context(), cluster, usage.TenantName(args[0]), args[1])
	}
	return cmd
}

func (c *command) run(ctx context.Context, cluster *kube.Cluster, name, path string) error {
	images, err := openArchive(path, c.streams.In)
	if err != nil {
		return err
	}
	defer func() { _ = images.Close() }()
	t, err := cluster.Tenant(ctx, name)
	if err != nil {
		return err
	}
	api, err := inside.Connect(ctx, cluster, t)
	if err != nil {
		return err
	}
	nodes, err := api.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: v1alpha1.NodeKindLabel})
	if err != nil {
		return fmt.Errorf("cannot list the nodes of tenant %q: %w", name, api.Explain(err))
	} else if len(nodes.Items) == 0 {
		return fmt.Errorf("no pod or microVM has joined tenant %q as a node; see whether it has a pool, and what that waits for, with: %s",
			name, cluster.Kubectl("get", "nodepools", "-n", t.Namespace, "-o", "wide"))
	}

	group, errs := errgroup.Group{}, make([]error, len(nodes.Items))
	group.SetLimit(4)
	for i := range nodes.Items {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, c.timeout)
			defer cancel()
			if err := importOn(ctx, api, &nodes.Items[i], images.content()); err != nil {
				errs[i] = fmt.Errorf("node %s did not get the images: %w", terminal.Cell(nodes.Items[i].Name), err)
			}
			return nil
		})
	}
	if err := errors.Join(append(errs, group.Wait())...); err != nil {
		return err
	}
	fmt.Fprintf(c.streams.ErrOut, "Loaded %s on each node (%d).\n", terminal.Line(strings.Join(images.names, ", ")), len(nodes.Items))
	if slices.ContainsFunc(images.names, func(name string) bool { return strings.HasSuffix(name, ":latest") }) {
		fmt.Fprintln(c.streams.ErrOut, "Kubernetes always pulls the tag latest, unless the pod says imagePullPolicy: IfNotPresent.")
	}
	return missed(ctx, cluster, t, len(nodes.Items))
}

// missed fails if the tenant's pools want more workers than have got the images. Whoever may not list pools is not told.
func missed(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster, loaded int) error {
	var pools v1alpha1.NodePoolList
	if err := cluster.List(ctx, &pools, client.InNamespace(t.Namespace)); err != nil && !apierrors.IsForbidden(err) {
		return cluster.Explain(err)
	}
	if wanted := wantedWorkers(pools.Items, t.Name); wanted > loaded {
		return fmt.Errorf("only %d of the tenant's %d workers have joined, and the others will not have the images; load them again once these are Ready: %s",
			loaded, wanted, cluster.Kubectl("get", "nodepools", "-n", t.Namespace))
	}
	return nil
}

func wantedWorkers(pools []v1alpha1.NodePool, tenant string) (wanted int) {
	for _, pool := range pools {
		spec := pool.Spec
		if strings.EqualFold(strings.TrimSpace(spec.ClusterName), tenant) && pool.DeletionTimestamp == nil && (spec.Pods != nil || spec.MicroVMs != nil) {
			wanted += int(ptr.Deref(spec.Replicas, 1))
		}
	}
	return wanted
}
