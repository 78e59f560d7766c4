// Package policies finds the TenantPolicies of a namespace, for the controllers that must keep them.
package policies

import (
	"context"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/kube/owned"
)

// Of returns those that apply to a namespace. They must not be changed.
func Of(ctx context.Context, objects owned.Objects, namespace string) (policyrules.Set, error) {
	var list v1alpha1.TenantPolicyList
	if err := objects.Client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil || len(list.Items) == 0 {
		return nil, microerror.Mask(err)
	}
	found := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
	if _, err := objects.Find(ctx, found); err != nil {
		return nil, err
	}
	return policyrules.Select(list.Items, found.Labels), nil
}

// Buckets opens only those that a namespace's policies allow.
type Buckets struct {
	Buckets bucket.Buckets
	Objects owned.Objects
}

// Open implements bucket.Buckets.
func (b Buckets) Open(ctx context.Context, namespace string, destination v1alpha1.Destination) (bucket.Bucket, error) {
	set, err := Of(ctx, b.Objects, namespace)
	if err != nil {
		return nil, err
	} else if err := Refuse(set.Bucket(destination.S3)); err != nil {
		return nil, err
	}
	return b.Buckets.Open(ctx, namespace, destination)
}

// Refuse returns the error for the first of some violations, or nil.
func Refuse(broken []policyrules.Violation) error {
	if len(broken) == 0 {
		return nil
	}
	return chain.Invalid(v1alpha1.ReasonPolicyViolated, "%s", broken[0])
}
