package deletedtenant

import (
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// state is all that there is of one namespace and name. Each pointer is nil for what does not exist.
type state struct {
	name      types.NamespacedName
	namespace *corev1.Namespace
	tenant    *v1alpha1.TenantCluster
	// named is the keyring in the Secret of the name, and damaged is set if that does not open.
	named   *tenantrecord.Record
	damaged error
	aside   []*tenantrecord.Record
	entries []v1alpha1.DeletedTenant
}

func observe(ctx context.Context, records tenantrecord.Records, name types.NamespacedName) (s *state, err error) {
	s = &state{name: name, tenant: &v1alpha1.TenantCluster{}}
	reader := records.Objects.Client
	// Requests come first, so that each is judged by a state that is no older than itself.
	var entries v1alpha1.DeletedTenantList
	if err := reader.List(ctx, &entries, client.MatchingLabels(tenantrecord.OfNameSelector(name))); err != nil {
		return nil, microerror.Mask(err)
	}
	s.entries = entries.Items
	if err := reader.Get(ctx, name, s.tenant); client.IgnoreNotFound(err) != nil {
		return nil, microerror.Mask(err)
	} else if err != nil {
		s.tenant = nil
	}
	if s.named, err = records.OfName(ctx, name); err != nil && chain.Classify(err).Class != chain.ClassInvalid {
		return nil, err
	}
	s.damaged = err
	if s.aside, err = records.Aside(ctx, name); err != nil {
		return nil, err
	}
	s.namespace, err = records.NamespaceOf(ctx, name)
	return s, err
}

// idle reports whether there is nothing to look after.
func (s *state) idle() bool {
	return len(s.aside) == 0 && len(s.entries) == 0 && !s.unused() && (s.named == nil || s.named.Kept == nil)
}

// atHome reports whether the namespace that a keyring belongs to still exists.
func (s *state) atHome(record *tenantrecord.Record) bool {
	return s.namespace != nil && record.BelongsTo(s.namespace)
}

// unused reports whether the keyring of the name is neither a tenant's nor a restore's.
func (s *state) unused() bool {
	return s.named != nil && (!s.atHome(s.named) || s.tenant == nil && s.named.Hold == nil)
}

// kept returns the keyrings of all data that no tenant uses.
func (s *state) kept() []*tenantrecord.Record {
	if s.named != nil && s.named.Kept != nil && (s.unused() || s.named.Kept.Action != "") {
		return slices.Concat(s.aside, []*tenantrecord.Record{s.named})
	}
	return s.aside
}

// others returns the keyrings that have the ID of record.
func (s *state) others(record *tenantrecord.Record) []*tenantrecord.Record {
	return slices.DeleteFunc(slices.Concat(s.aside, []*tenantrecord.Record{s.named}), func(other *tenantrecord.Record) bool {
		return other == nil || other == record || other.ID != record.ID
	})
}

// hasName reports whether the keyring of the name has the ID of record.
func (s *state) hasName(record *tenantrecord.Record) bool {
	return s.named != nil && s.named.ID == record.ID
}
