package deletedtenant

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// entryName names the DeletedTenant of a keyring. It is in the tenant's namespace only while that is the one that the tenant was in.
func (r *reconciler) entryName(s *state, record *tenantrecord.Record) client.ObjectKey {
	name := client.ObjectKey{Namespace: r.Namespace, Name: naming.Label(record.Name, 30) + "-" + record.ID}
	if record.Kept.Cause == v1alpha1.KeptReplaced {
		name.Name += "-" + path.Base(record.Prefix)
	}
	if s.atHome(record) && s.namespace.DeletionTimestamp == nil {
		name.Namespace = record.Namespace
	}
	return name
}

func (r *reconciler) entryOf(s *state, record *tenantrecord.Record) *v1alpha1.DeletedTenant {
	for i := range s.entries {
		if client.ObjectKeyFromObject(&s.entries[i]) == r.entryName(s, record) {
			return &s.entries[i]
		}
	}
	return nil
}

// listed is false for the copy that a deletion or a restore has made of a keyring whose data is still in use.
func (s *state) listed(record *tenantrecord.Record) bool {
	return record == s.named || record.Kept.Action != "" || !s.hasName(record) || s.named.Placement() != record.Placement()
}

// publish makes a keyring's DeletedTenant, and keeps its status.
func (r *reconciler) publish(ctx context.Context, s *state, record *tenantrecord.Record, fault error) error {
	if !s.listed(record) {
		return nil
	}
	entry := r.entryOf(s, record)
	if entry == nil {
		name, owner := r.entryName(s, record), owned.Owner{Label: v1alpha1.TenantIDLabel, ID: record.ID}
		entry = &v1alpha1.DeletedTenant{ObjectMeta: metav1.ObjectMeta{
			Namespace: name.Namespace, Name: name.Name, Labels: owner.Labels(tenantrecord.OfNameSelector(s.name)),
		}}
		if err := r.Objects.Client.Create(ctx, entry); err != nil {
			return microerror.Mask(fmt.Errorf("cannot create DeletedTenant %s: %w", name, err))
		}
	}
	status := describe(record)
	status.Conditions = slices.Clone(entry.Status.Conditions)
	meta.SetStatusCondition(&status.Conditions, readiness(record, fault))
	if equality.Semantic.DeepEqual(status, entry.Status) {
		return nil
	}
	entry.Status = status
	return microerror.Mask(r.Objects.Client.Status().Update(ctx, entry))
}

// unpublish deletes the DeletedTenants whose data is gone or in use, or that belong in another namespace now.
func (r *reconciler) unpublish(ctx context.Context, s *state) error {
	for i := range s.entries {
		entry := &s.entries[i]
		wanted := func(record *tenantrecord.Record) bool { return s.listed(record) && r.entryOf(s, record) == entry }
		if slices.ContainsFunc(s.kept(), wanted) {
			continue
		}
		if err := r.Objects.Client.Delete(ctx, entry); client.IgnoreNotFound(err) != nil {
			return microerror.Mask(err)
		}
	}
	return nil
}

func describe(record *tenantrecord.Record) v1alpha1.DeletedTenantStatus {
	kept := record.Kept
	status := v1alpha1.DeletedTenantStatus{
		TenantNamespace: record.Namespace,
		TenantName:      record.Name,
		ID:              record.ID,
		Cause:           kept.Cause,
		Since:           kept.Since,
		ExpiresAt:       kept.Until,
		DataStore:       record.Placement(),
		Version:         record.Version,
	}
	if kept.Bytes > 0 {
		status.Size = resource.NewQuantity(kept.Bytes, resource.BinarySI)
	}
	return status
}

// readiness claims nothing of data whose store does not answer.
func readiness(record *tenantrecord.Record, fault error) metav1.Condition {
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse}
	cause, kept := controlloop.CauseOf(chain.Classify(fault)), record.Kept
	switch {
	case kept.Undeleting():
		ready.Reason, ready.Message = v1alpha1.ReasonUndeleting, cause.Message
	case kept.Action != "":
		ready.Reason, ready.Message = v1alpha1.ReasonErasing, cause.Message
		if cause.Reason == v1alpha1.ReasonDataStoreUnavailable {
			ready.Message += fmt.Sprintf(" If it is lost for good, annotate it with %s=true.", v1alpha1.LostAnnotation)
		}
	case fault != nil:
		ready.Reason, ready.Message = cause.Reason, cause.Message
	default:
		until, command := "it is purged", fmt.Sprintf("berth undelete %s -n %s --id %s", record.Name, record.Namespace, record.ID)
		if kept.Until != nil {
			until = kept.Until.UTC().Format(time.RFC3339)
		}
		if kept.Cause == v1alpha1.KeptReplaced {
			command = fmt.Sprintf("berth restore %s -n %s --undo --kept %s", record.Name, record.Namespace, record.Prefix)
		}
		ready.Status, ready.Reason = metav1.ConditionTrue, v1alpha1.ReasonKept
		ready.Message = fmt.Sprintf("Berth keeps the keys and erases nothing until %s. To go back to this data, run: %s", until, command)
	}
	return ready
}
