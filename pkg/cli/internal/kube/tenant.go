package kube

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Berth's kinds.
var (
	TenantKind  = v1alpha1.GroupVersion.WithKind("TenantCluster")
	DeletedKind = v1alpha1.GroupVersion.WithKind("DeletedTenant")
	BackupKind  = v1alpha1.GroupVersion.WithKind("TenantBackup")
	RestoreKind = v1alpha1.GroupVersion.WithKind("TenantRestore")
	HostKind    = v1alpha1.GroupVersion.WithKind("Host")
	PoolKind    = v1alpha1.GroupVersion.WithKind("NodePool")
	StoreKind   = v1alpha1.GroupVersion.WithKind("DataStore")
	RolloutKind = v1alpha1.GroupVersion.WithKind("FleetRollout")

	PolicyKind     = v1alpha1.GroupVersion.WithKind("TenantPolicy")
	TemplateKind   = v1alpha1.GroupVersion.WithKind("TenantTemplate")
	TenantPoolKind = v1alpha1.GroupVersion.WithKind("TenantPool")
	ClaimKind      = v1alpha1.GroupVersion.WithKind("TenantClaim")
	AccessKind     = v1alpha1.GroupVersion.WithKind("TenantAccess")
)

// Tenant returns a tenant of the cluster's namespace. Its errors are already explained.
func (c *Cluster) Tenant(ctx context.Context, name string) (*v1alpha1.TenantCluster, error) {
	t, _, err := c.RawTenant(ctx, name)
	return t, err
}

// RawTenant is like Tenant, and also returns the object with the fields that this build does not know.
func (c *Cluster) RawTenant(ctx context.Context, name string) (*v1alpha1.TenantCluster, *unstructured.Unstructured, error) {
	raw := &unstructured.Unstructured{}
	raw.SetGroupVersionKind(TenantKind)
	err := c.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, raw)
	switch {
	case err == nil:
		t, err := Decode[v1alpha1.TenantCluster](raw)
		return t, raw, err
	case !apierrors.IsNotFound(err) || NotServed(err):
		return nil, nil, c.Explain(err)
	}
	return nil, nil, c.noTenant(ctx, name)
}

func (c *Cluster) noTenant(ctx context.Context, name string) error {
	var claim v1alpha1.TenantClaim
	if c.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, &claim) == nil && claim.Status.TenantName != "" {
		return fmt.Errorf("%q is a claim, not a tenant; its tenant is %q", name, claim.Status.TenantName)
	}
	const deleted = "\nFor those that can be undeleted, add --deleted."
	look := "list all tenants with: " + c.Berth("get", "-A") + deleted
	switch err := c.Get(ctx, client.ObjectKey{Name: c.Namespace}, &corev1.Namespace{}); {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("tenant %q not found: namespace %q does not exist; %s", name, c.Namespace, look)
	case apierrors.IsForbidden(err):
		// Whoever may not read a namespace will not be allowed to list in all of them.
		look = "list its tenants with: " + c.Berth("get", "-n", c.Namespace) + deleted
	}
	return fmt.Errorf("tenant %q not found in namespace %q; %s", name, c.Namespace, look)
}

// NamespaceMissing reports whether the cluster's namespace is known not to exist.
func (c *Cluster) NamespaceMissing(ctx context.Context) bool {
	return apierrors.IsNotFound(c.Get(ctx, client.ObjectKey{Name: c.Namespace}, &corev1.Namespace{}))
}

// Decode returns raw as a T.
func Decode[T any](raw *unstructured.Unstructured) (*T, error) {
	object := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, object); err != nil {
		return nil, fmt.Errorf("cannot read %s %q: %w", raw.GetKind(), raw.GetName(), err)
	}
	return object, nil
}

// Encode is the reverse of [Decode]. The object must have its kind set.
func Encode(object runtime.Object) (*unstructured.Unstructured, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
	return &unstructured.Unstructured{Object: fields}, err
}
