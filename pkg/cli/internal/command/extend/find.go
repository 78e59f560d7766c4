package extend

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// name is the argument, and the kinds that it may be of.
type name struct {
	text          string
	tenant, claim bool
}

func nameIn(cmd *cobra.Command, args []string) (name, error) {
	if len(args) == 1 && usage.TenantName(args[0]) != strings.TrimSpace(args[0]) {
		return name{text: usage.TenantName(args[0]), tenant: true}, usage.OneTenant(cmd, args)
	}
	text, err := usage.OneName(cmd, args, kube.ClaimKind.Kind, "tenant or claim")
	return name{text: text, tenant: err == nil && !strings.Contains(args[0], "/"), claim: true}, err
}

// target is the tenant or the claim whose ttl is to rise.
type target struct {
	title string
	raw   *unstructured.Unstructured
	// ttl is the one in force, if there is one.
	ttl *metav1.Duration
}

func find(ctx context.Context, cluster *kube.Cluster, name name) (_ target, err error) {
	var t, claim *unstructured.Unstructured
	if name.tenant {
		if t, err = lookUp(ctx, cluster, kube.TenantKind, name.text); err != nil {
			return target{}, err
		}
	}
	if name.claim {
		// Whoever has rights to tenants alone means the tenant.
		if claim, err = lookUp(ctx, cluster, kube.ClaimKind, name.text); err != nil && (t == nil || !apierrors.IsForbidden(err)) {
			return target{}, err
		}
	}
	switch {
	case t == nil && claim == nil:
		return target{}, fmt.Errorf("no tenant or claim %q is in namespace %q, so its ttl may have ended; see what can be undeleted with: %s",
			name.text, cluster.Namespace, cluster.Berth("get", "--deleted", "-n", cluster.Namespace))
	case t == nil:
		return ofClaim(claim)
	case claim != nil && tenant.Claim(t) != name.text:
		return target{}, fmt.Errorf("both a tenant and a claim have the name %q; write tc/%[1]s or tenantclaim/%[1]s", name.text)
	}
	return ofTenant(ctx, cluster, t)
}

func ofTenant(ctx context.Context, cluster *kube.Cluster, raw *unstructured.Unstructured) (target, error) {
	t, err := kube.Decode[v1alpha1.TenantCluster](raw)
	switch {
	case err != nil:
		return target{}, err
	case tenantstate.Unclaimed(t):
		return target{}, fmt.Errorf("tenant %q waits in its pool, and has no end until it is claimed", t.Name)
	case tenant.Claim(t) == "":
		return target{title: fmt.Sprintf("tenant %q", t.Name), raw: raw, ttl: tenantstate.Asked(t).TTL}, cluster.Editable(t, "spec.ttl")
	}
	claim, err := lookUp(ctx, cluster, kube.ClaimKind, tenant.Claim(t))
	if err != nil {
		return target{}, err
	} else if claim == nil || !metav1.IsControlledBy(t, claim) {
		return target{}, fmt.Errorf("claim %q of tenant %q is gone, so it is too late to extend it", tenant.Claim(t), t.Name)
	}
	return ofClaim(claim)
}

func ofClaim(raw *unstructured.Unstructured) (target, error) {
	claim, err := kube.Decode[v1alpha1.TenantClaim](raw)
	if err != nil {
		return target{}, err
	}
	ttl := cmp.Or(claim.Spec.TTL, claim.Status.DefaultTTL)
	if ttl == nil && claim.Status.TenantName == "" {
		return target{}, fmt.Errorf("claim %q has neither a tenant nor a ttl yet; extend it once it has its tenant", claim.Name)
	}
	return target{title: fmt.Sprintf("claim %q", claim.Name), raw: raw, ttl: ttl}, nil
}

// lookUp returns nil if there is no such object.
func lookUp(ctx context.Context, cluster *kube.Cluster, kind schema.GroupVersionKind, name string) (*unstructured.Unstructured, error) {
	raw := &unstructured.Unstructured{}
	raw.SetGroupVersionKind(kind)
	err := cluster.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, raw)
	switch {
	case err == nil:
		return raw, nil
	case apierrors.IsNotFound(err) && !kube.NotServed(err):
		return nil, nil
	}
	return nil, cluster.Explain(err)
}
