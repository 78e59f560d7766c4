package remove

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kept"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// setPolicy fails if the tenant was replaced since it was read, as a UID cannot be changed. An empty policy removes the field.
func setPolicy(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster, policy v1alpha1.DeletionPolicy) error {
	value := "null"
	if policy != "" {
		value = strconv.Quote(string(policy))
	}
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"deletionPolicy":%s}}`, t.UID, value)
	return cluster.Patch(ctx, t.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
}

// purgeKept erases what is kept of a name, and leaves a living tenant of that name alone.
func (c *command) purgeKept(ctx context.Context, cluster *kube.Cluster, name string) error {
	entries, err := kept.Of(ctx, cluster, name, c.id)
	if err != nil {
		return err
	} else if len(entries) == 0 {
		return kept.NotFound(cluster, name, c.id)
	}
	var described []string
	for _, entry := range entries {
		described = append(described, kept.Describe(entry))
		if c.Export {
			if err := c.Print(entry); err != nil {
				return err
			}
			fmt.Fprintln(c.Out, "---")
		}
	}
	if c.Export {
		return nil
	}
	what := fmt.Sprintf("what is kept of tenant %q in namespace %q: %s", name, cluster.Namespace, strings.Join(described, ", "))
	if err := c.consent.Ask(ctx, "Erase for good "+what+"?", "nothing was erased"); err != nil {
		return err
	}
	c.Sayf("Erasing %s.", what)
	// The oldest go first, since erasing a tenant takes with it what its restores replaced.
	for i := len(entries) - 1; i >= 0; i-- {
		if err := kept.Ask(ctx, cluster, entries[i], v1alpha1.ActionPurge); err != nil {
			return err
		}
	}
	if !c.Wait {
		return nil
	}
	for _, entry := range entries {
		if err := kept.Await(ctx, cluster, entry, c.Command); err != nil {
			return err
		}
	}
	c.Sayf("It is erased.")
	return nil
}

// nameEarlier says what a purge has left of earlier tenants of the same name. The purge stands, even if they cannot be listed.
func nameEarlier(ctx context.Context, progress *change.Command, cluster *kube.Cluster, purged *v1alpha1.TenantCluster) {
	entries, _ := kept.Of(ctx, cluster, purged.Name, "")
	for _, entry := range entries {
		if entry.Status.ID != purged.Status.ID && entry.Status.Cause != v1alpha1.KeptReplaced {
			progress.Sayf("An earlier tenant of this name is still kept: %s. Erase it too with: %s",
				kept.Describe(entry), cluster.BerthOn(purged, "delete", "--purge", "--id", terminal.Line(entry.Status.ID)))
		}
	}
}
