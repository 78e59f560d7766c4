package deletedtenant

import (
	"context"
	"fmt"
	"slices"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// answer begins the action that a keyring's DeletedTenant asks for, or refuses it. Either way it clears the request,
// which so cannot take effect days later. Where that object is decides who may ask.
func (r *reconciler) answer(ctx context.Context, s *state, record *tenantrecord.Record) error {
	entry := r.entryOf(s, record)
	if entry == nil || entry.Spec.Action == "" {
		return nil
	}
	if last := tenantstate.Condition(entry, v1alpha1.ConditionActionAccepted); last.Reason == "" || last.ObservedGeneration != entry.Generation {
		if err := r.decide(ctx, s, record, entry); err != nil {
			return err
		}
	}
	entry.Spec.Action = ""
	return microerror.Mask(r.Objects.Client.Update(ctx, entry))
}

func (r *reconciler) decide(ctx context.Context, s *state, record *tenantrecord.Record, entry *v1alpha1.DeletedTenant) error {
	action := entry.Spec.Action
	verdict := metav1.Condition{
		Type: v1alpha1.ConditionActionAccepted, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonAccepted,
		Message: fmt.Sprintf("%s has begun.", action), ObservedGeneration: entry.Generation,
	}
	if record.Kept.Action != action {
		err := refusal(s, record, action)
		if err == nil && action != v1alpha1.ActionPurge {
			err = r.tryUndelete(ctx, s, record)
		}
		if err != nil {
			cause := controlloop.CauseOf(chain.Classify(err))
			verdict.Status, verdict.Reason, verdict.Message = metav1.ConditionFalse, cause.Reason, cause.Message
		} else if err := r.begin(ctx, s, record, action); err != nil {
			return err
		}
	}
	meta.SetStatusCondition(&entry.Status.Conditions, readiness(record, nil))
	meta.SetStatusCondition(&entry.Status.Conditions, verdict)
	return microerror.Mask(r.Objects.Client.Status().Update(ctx, entry))
}

func (r *reconciler) begin(ctx context.Context, s *state, record *tenantrecord.Record, action v1alpha1.DeletedTenantAction) error {
	record.Kept.Action = action
	if action == v1alpha1.ActionReplace && s.occupied(record) && s.tenant != nil {
		record.Kept.Replaces = s.tenant.UID
	}
	return r.records.Save(ctx, record)
}

// occupied reports whether the name has the keyring of another tenant than record's.
func (s *state) occupied(record *tenantrecord.Record) bool {
	return s.named != nil && !s.hasName(record)
}

// refusal says why an action cannot begin.
func refusal(s *state, record *tenantrecord.Record, action v1alpha1.DeletedTenantAction) error {
	refuse := func(format string, args ...any) error {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, format, args...)
	}
	replaced, protected := record.Kept.Cause == v1alpha1.KeptReplaced, s.tenant != nil && tenantstate.Asked(s.tenant).DeletionProtection
	switch {
	case record.Kept.Action != "":
		return refuse("%s has already begun", record.Kept.Action)
	case protected && (action == v1alpha1.ActionPurge && replaced && s.hasName(record) || action == v1alpha1.ActionReplace && s.occupied(record)):
		return chain.Invalid(v1alpha1.ReasonDeletionProtected, "TenantCluster %s is protected; set its spec.deletionProtection to false first", s.name.Name)
	case action == v1alpha1.ActionPurge:
		return nil
	case replaced:
		return refuse("this is the data from before a restore; go back to it with berth restore %s --undo", s.name.Name)
	case s.namespace == nil:
		return refuse("namespace %s does not exist; create it first", s.name.Namespace)
	case s.namespace.DeletionTimestamp != nil:
		return refuse("namespace %s is still being deleted; create it again once it is gone", s.name.Namespace)
	case s.damaged != nil:
		return s.damaged
	case slices.ContainsFunc(s.kept(), func(other *tenantrecord.Record) bool { return other.Kept.Undeleting() }):
		return refuse("another tenant of the name %s is being brought back", s.name.Name)
	case s.tenant == nil && record.Kept.Spec == nil && record.Version == "":
		return refuse("the spec of %s was not kept; apply its TenantCluster, and then undelete it", s.name.Name)
	case !s.occupied(record):
		return nil
	case s.named.Hold != nil:
		return refuse("TenantRestore %s is at work on the name %s; wait for it, or delete it", s.named.Hold.Name, s.name.Name)
	case action != v1alpha1.ActionReplace:
		return chain.Invalid(v1alpha1.ReasonNameTaken, "a newer tenant has the name %s; add --replace to delete that one, which is then kept in turn", s.name.Name)
	case s.tenant != nil && tenantstate.ControlPlane(s.tenant) != "":
		return refuse("the newer tenant %s belongs to Cluster API; delete its Cluster first", s.name.Name)
	case s.tenant != nil && meta.IsStatusConditionTrue(s.tenant.Status.Conditions, v1alpha1.ConditionPaused):
		return refuse("the newer tenant %s is paused, which would hold its deletion; run berth resume %[1]s first", s.name.Name)
	default:
		return nil
	}
}

// tryUndelete finds out, before anything is changed, whether the store answers and the TenantCluster would be admitted.
func (r *reconciler) tryUndelete(ctx context.Context, s *state, record *tenantrecord.Record) error {
	store, err := etcd.OpenHolder(ctx, r.Objects, r.Stores, record.DataStore)
	if err != nil {
		return err
	}
	if _, err := store.Find(ctx, s.name); err != nil {
		return err
	}
	if s.tenant != nil && !s.occupied(record) {
		return nil
	}
	err = r.Objects.Client.Create(ctx, tenantOf(record), client.DryRunAll)
	if client.IgnoreAlreadyExists(err) != nil {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "the TenantCluster cannot be created: %w", err)
	}
	return nil
}
