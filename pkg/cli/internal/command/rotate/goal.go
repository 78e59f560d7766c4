package rotate

import (
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// target is the number that the rotation of a key is to reach.
type target struct {
	key    tenant.Key
	number int32
	// raised says that this command asked for it.
	raised bool
}

func (g target) complete(t *v1alpha1.TenantCluster) bool {
	return tenant.RotationOf(t, g.key).Completed >= g.number
}

// waits reports whether Berth has done all that it can until nodes move or tokens are replaced.
// One condition speaks for all keys, so either reason counts for either key.
func (g target) waits(t *v1alpha1.TenantCluster) bool {
	rotating := tenantstate.Condition(t, v1alpha1.ConditionRotating)
	return (g.key == tenant.CA || g.key == tenant.ServiceAccount) && tenant.RotationOf(t, g.key).Stage == v1alpha1.StageMoving &&
		rotating.Status == metav1.ConditionTrue &&
		(rotating.Reason == v1alpha1.ReasonWaitingForNodes || rotating.Reason == v1alpha1.ReasonWaitingForTokens)
}

// goal is the rotations that a tenant is to go through.
type goal struct {
	cluster *kube.Cluster
	name    string
	targets []target
}

func (g goal) judge(t *v1alpha1.TenantCluster) (change.Step, error) {
	if t == nil || t.DeletionTimestamp != nil {
		return change.Step{}, fmt.Errorf("tenant %q was deleted before its keys were rotated", g.name)
	}
	open := slices.DeleteFunc(slices.Clone(g.targets), func(target target) bool { return target.complete(t) })
	unstarted := false
	for _, target := range open {
		rotation := tenant.RotationOf(t, target.key)
		if rotation.Last() < target.number {
			return change.Step{}, fmt.Errorf("the %s of tenant %q will not be rotated: something else set spec.certificates.rotation.%s to %d",
				target.key, g.name, string(target.key), rotation.Asked)
		}
		unstarted = unstarted || rotation.Stage == ""
	}

	stall, rotating := tenant.Stall(t), tenantstate.Condition(t, v1alpha1.ConditionRotating)
	switch {
	case len(open) == 0:
		return change.Step{Done: true}, nil
	case tenantstate.Paused(t):
		return change.WhilePaused(g.cluster, t), nil
	case tenantstate.Hibernated(t):
		return change.Step{}, fmt.Errorf("tenant %q is hibernated, so its keys cannot be rotated now\nThe change stands, and goes on after: %s",
			g.name, g.cluster.BerthOn(t, "wake"))
	case !tenant.Current(t):
		return change.Step{Unseen: true}, nil
	case len(open) > 1 && (stall == v1alpha1.ReasonInvalidCA || stall == v1alpha1.ReasonInvalidKey):
		return change.Step{}, fmt.Errorf("tenant %q cannot rotate all of these keys: %s\nThe others go on, and that one follows once it is fixed. See more with: %s",
			g.name, tenant.Why(t, v1alpha1.ConditionStalled), g.cluster.BerthOn(t, "describe"))
	case stall == v1alpha1.ReasonInvalidCA, stall == v1alpha1.ReasonInvalidKey, stall == v1alpha1.ReasonKeysMissing,
		stall == v1alpha1.ReasonValidationFailed && unstarted:
		return change.Step{}, fmt.Errorf("tenant %q cannot rotate its keys: %s\nThe change stands, and goes on once that is fixed. See more with: %s",
			g.name, tenant.Why(t, v1alpha1.ConditionStalled), g.cluster.BerthOn(t, "describe"))
	case t.Status.Phase == v1alpha1.TenantRestoring:
		return change.Step{Message: "The tenant is being restored, and the rotation goes on after that."}, nil
	case !slices.ContainsFunc(open, func(target target) bool { return !target.waits(t) }):
		return change.Step{Done: true, Message: rotating.Message}, nil
	case tenant.Ready(t).Status != metav1.ConditionTrue:
		return change.Step{Message: tenant.Ready(t).Message}, nil
	case rotating.Status == metav1.ConditionTrue:
		return change.Step{Message: rotating.Message}, nil
	}
	return change.Step{}, nil
}

// report says what is done, and what is left for the user.
func (g goal) report(out io.Writer, t *v1alpha1.TenantCluster) {
	fetch := g.cluster.BerthOn(t, "kubeconfig")
	left := false
	for _, target := range g.targets {
		complete := target.complete(t)
		left = left || !complete
		switch {
		case complete && target.key == tenant.CA:
			fmt.Fprintf(out, "The CA is rotated. Kubeconfigs from before no longer work; fetch them again with: %s\n", fetch)
		case complete:
			fmt.Fprintf(out, "The %s is rotated.\n", target.key)
		case target.key == tenant.CA:
			fmt.Fprintf(out, "The new CA signs, and the old one is trusted until every node has moved. Left to do:\n"+
				"  1. Fetch kubeconfigs again, since those from before end with the old CA: %s\n"+
				"  2. On each node that has not moved, run as root: berth rotate-node\n", fetch)
		default:
			fmt.Fprintf(out, "The new %s signs, and tokens of the old one work until the overlap ends.\n"+
				"Pods get new tokens by themselves. Replace any that you have copied elsewhere.\n", target.key)
		}
	}
	if left {
		fmt.Fprintln(out, "Berth then finishes by itself. See how far it has come with:", g.cluster.BerthOn(t, "describe"))
	}
}
