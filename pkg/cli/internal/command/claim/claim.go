// Package claim is the claim and release commands.
package claim

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/credential"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

const suffixLength = 8

type command struct {
	*change.Command

	kube   *kube.Flags
	name   string
	ttl    time.Duration
	labels map[string]string
}

// New returns the claim command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "claim POOL",
		Short: "Take a ready tenant from a pool, and print its kubeconfig",
		Long: "Take a tenant that nobody has used from a TenantPool, and print its admin kubeconfig. The tenant is\n" +
			"erased when the ttl ends, or by berth release. If this command fails or is interrupted, it deletes\n" +
			"the claim that it made. With --name it can be repeated, and prints the same tenant's kubeconfig.",
		Example: `  berth claim ci --ttl 1h > ci.kubeconfig
  berth claim ci --name "job-$JOB_ID" --labels team=shop > ci.kubeconfig`,
	}
	c := &command{Command: change.New(cmd, streams), kube: kube.AddFlags(cmd)}
	cmd.ValidArgsFunction = c.kube.Complete(kube.TenantPoolKind)
	cmd.Flags().StringVar(&c.name, "name", "", "The claim's name (default: the pool's, with a random ending)")
	cmd.Flags().StringToStringVar(&c.labels, "labels", nil, "Labels of the claim, such as team=shop,job=42")
	usage.DurationVar(cmd.Flags(), &c.ttl, "ttl", 0, "Erase the tenant after this long, such as 1h or 3d (default: as its template and policies say)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		pool, err := usage.OneName(cmd, args, kube.TenantPoolKind.Kind, "pool")
		if err != nil {
			return err
		}
		claim, err := c.claim(pool, cmd.Flags().Changed)
		if err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		if claim.Namespace, err = c.kube.ExplicitNamespace(); err != nil {
			return err
		} else if c.Export {
			return c.Print(claim)
		}
		return c.run(cmd.Context(), claim)
	}
	return cmd
}

func (c *command) claim(pool string, given func(flag string) bool) (claim *v1alpha1.TenantClaim, err error) {
	claim = &v1alpha1.TenantClaim{Spec: v1alpha1.TenantClaimSpec{PoolName: pool}}
	claim.SetGroupVersionKind(kube.ClaimKind)
	if c.name, err = usage.ObjectName("name", c.name, kube.ClaimKind.Kind); err != nil {
		return nil, err
	}
	claim.Name = cmp.Or(c.name, pool+"-"+rand.String(suffixLength))
	if claim.Labels, err = usage.Labels(c.labels); err != nil || !given("ttl") {
		return claim, err
	}
	claim.Spec.TTL = &metav1.Duration{Duration: c.ttl}
	return claim, usage.CheckTTL("ttl", c.ttl, usage.LongestTTL)
}

func (c *command) run(ctx context.Context, claim *v1alpha1.TenantClaim) error {
	cluster, err := c.kube.Connect()
	if err != nil {
		return err
	}
	release := cluster.Berth("release", claim.Name, "-n", cluster.Namespace)
	request := credential.Request{Command: c.Command, Cluster: cluster, Kind: kube.ClaimKind, Object: claim, Noun: "claim"}
	if c.name != "" {
		request.Reuse = func(earlier *unstructured.Unstructured) (bool, error) {
			reuse, err := reusable(earlier, claim.Spec.PoolName, release)
			if reuse {
				c.Sayf("Claim %q already exists, and keeps its tenant, labels and ttl. If another job made it, choose another --name.", claim.Name)
			}
			return reuse, err
		}
	}
	state, err := request.Print(ctx)
	switch {
	case err != nil:
		return err
	case state == nil:
		c.Sayf("Claim %q is made. Get its kubeconfig with: %s", claim.Name,
			cluster.Berth("claim", claim.Spec.PoolName, "--name", claim.Name, "-n", cluster.Namespace))
	case state.Status.ExpiresAt == nil:
		c.Sayf("Claim %q has tenant %q, without an end.", claim.Name, state.Status.TenantName)
	default:
		c.Sayf("Claim %q has tenant %q until %s.", claim.Name, state.Status.TenantName, terminal.Time(state.Status.ExpiresAt.Time))
	}
	c.Sayf("Release it with: %s", release)
	return nil
}

func reusable(raw *unstructured.Unstructured, pool, release string) (bool, error) {
	earlier, err := kube.Decode[v1alpha1.TenantClaim](raw)
	if err != nil {
		return false, err
	}
	if earlier.Spec.PoolName != pool {
		return false, fmt.Errorf("claim %q already exists, for pool %q; choose another --name, or erase its tenant with: %s",
			earlier.Name, earlier.Spec.PoolName, release)
	}
	// A claim that was extended at the last moment still has the condition.
	ended := tenantstate.Condition(earlier, v1alpha1.ConditionExpiring).Reason == v1alpha1.ReasonExpired
	return !ended || earlier.Status.ObservedGeneration < earlier.Generation, nil
}
