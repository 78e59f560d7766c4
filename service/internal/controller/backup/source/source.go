// Package source finds what a backup is made from.
package source

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Sources finds tenants. It asks the API server, since a cached keyring may lack a key that the data needs.
type Sources struct {
	Objects owned.Objects
	Stores  etcd.Stores
	// Namespace is Berth's own.
	Namespace string
}

// Tenant is a TenantCluster and the spec that it runs by.
type Tenant struct {
	*v1alpha1.TenantCluster
	// Accepted is nil until a spec has passed validation.
	Accepted *v1alpha1.TenantClusterSpec
}

// Source is a tenant that can be backed up now.
type Source struct {
	Tenant Tenant
	// Keyring says which data is the tenant's. Its status is not asked.
	Record *tenantrecord.Record
	Store  etcd.Store
}

// Tenant reads a tenant.
func (s Sources) Tenant(ctx context.Context, name types.NamespacedName) (Tenant, error) {
	missing := chain.Invalid(v1alpha1.ReasonTenantNotFound,
		"TenantCluster %s does not exist; create it, or make another TenantBackup with the right clusterName", name)
	if len(validation.IsDNS1123Subdomain(name.Name)) > 0 {
		return Tenant{}, missing
	}
	tenant := Tenant{TenantCluster: &v1alpha1.TenantCluster{}}
	if err := s.Objects.Live.Get(ctx, name, tenant.TenantCluster); apierrors.IsNotFound(err) {
		return Tenant{}, missing
	} else if err != nil {
		return Tenant{}, microerror.Mask(fmt.Errorf("cannot read TenantCluster %s: %w", name, err))
	}
	tenant.Accepted = tenantstate.Accepted(tenant.TenantCluster)
	return tenant, nil
}

// Record reads a tenant's keyring, which is nil if it has none.
func (s Sources) Record(ctx context.Context, name types.NamespacedName) (*tenantrecord.Record, error) {
	return tenantrecord.Records{Objects: s.Objects.Uncached(), Namespace: s.Namespace}.Get(ctx, name)
}

// Open says why a tenant cannot be backed up now, or returns all that is needed for it.
func (s Sources) Open(ctx context.Context, tenant Tenant) (Source, error) {
	name := client.ObjectKeyFromObject(tenant)
	noData := chain.Waiting(v1alpha1.ReasonPending, "TenantCluster %s has no data yet; the backup starts when it has", name)
	record, err := s.Record(ctx, name)
	switch {
	case err != nil:
		return Source{}, err
	case record != nil && record.Hold != nil:
		return Source{}, chain.Waiting(v1alpha1.ReasonRestoring, "TenantRestore %s is restoring TenantCluster %s; the backup starts after it", record.Hold.Name, name)
	case record == nil && tenant.Status.Version != "":
		return Source{}, chain.Invalid(v1alpha1.ReasonKeysMissing, "TenantCluster %s has lost its keys; its own status says what to do", name)
	case record == nil || record.Version == "" || tenant.Accepted == nil:
		return Source{}, noData
	}
	store, err := etcd.OpenHolder(ctx, s.Objects, s.Stores, record.DataStore)
	if err != nil {
		return Source{}, err
	}
	if hasData, err := store.HasData(ctx, record.ID); err != nil {
		return Source{}, err
	} else if !hasData {
		return Source{}, noData
	}
	return Source{Tenant: tenant, Record: record, Store: store}, nil
}
