package kube

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestAFullNamespaceNamesItsPolicy(t *testing.T) {
	const count = "count/tenantclusters.berth.dev"
	refusal := fmt.Errorf("exceeded quota: berth-a-b-max-tenants-pikfy, requested: %[1]s=1, used: %[1]s=20, limited: %[1]s=20", count)
	got := (&Cluster{}).Explain(apierrors.NewForbidden(v1alpha1.GroupVersion.WithResource("tenantclusters").GroupResource(), "q", refusal))
	if want := "TenantPolicy a-b does not allow a further tenant in this namespace (maxTenants: 20)"; !strings.HasPrefix(got.Error(), want) {
		t.Errorf("want %q, got %q", want, got)
	}
}
