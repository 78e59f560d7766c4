package credential

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// State is what a claim and an access report. An access has no tenantName.
type State struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		ObservedGeneration   int64              `json:"observedGeneration"`
		Conditions           []metav1.Condition `json:"conditions"`
		TenantName           string             `json:"tenantName"`
		KubeconfigSecretName string             `json:"kubeconfigSecretName"`
		ExpiresAt            *metav1.Time       `json:"expiresAt"`
	} `json:"status"`
}

// GetConditions returns those of the status.
func (s *State) GetConditions() []metav1.Condition { return s.Status.Conditions }

func (r Request) judge(now *State) (change.Step, error) {
	if now == nil || now.DeletionTimestamp != nil {
		return change.Step{}, fmt.Errorf("%s was deleted before it was ready, by someone else or at the end of its ttl", r)
	}
	ready, stalled := tenantstate.Condition(now, v1alpha1.ConditionReady), tenantstate.Condition(now, v1alpha1.ConditionStalled)
	switch paused := tenantstate.Condition(now, v1alpha1.ConditionPaused); {
	case ready.Status == metav1.ConditionTrue && now.Status.KubeconfigSecretName != "":
		return change.Step{Done: true}, nil
	case paused.Status == metav1.ConditionTrue:
		return change.Step{Message: fmt.Sprintf("The %s is paused. %s", r.Noun, paused.Message)}, nil
	case now.Status.ObservedGeneration < now.Generation:
		return change.Step{Unseen: true}, nil
	case stalled.Status == metav1.ConditionTrue:
		return change.Step{}, fmt.Errorf("%s has stalled (%s): %s", r, terminal.Line(stalled.Reason), terminal.Line(stalled.Message))
	case ready.Reason == v1alpha1.ReasonExpired:
		return change.Step{}, fmt.Errorf("%s expired before it was ready; give a longer --ttl", r)
	}
	return change.Step{Message: ready.Message}, nil
}

// AwaitGone returns once the operator has let a deleted claim or access go.
func AwaitGone(ctx context.Context, c *change.Command, cluster *kube.Cluster, kind schema.GroupVersionKind, object metav1.Object) error {
	_, err := change.WaitFor(ctx, c, cluster, kind, object, func(now *State) (change.Step, error) {
		if now == nil {
			return change.Step{Done: true}, nil
		}
		if ready := tenantstate.Condition(now, v1alpha1.ConditionReady); ready.Status == metav1.ConditionFalse {
			return change.Step{Message: ready.Message}, nil
		}
		return change.Step{Unseen: true}, nil
	})
	return err
}
