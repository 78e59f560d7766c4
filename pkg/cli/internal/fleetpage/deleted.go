package fleetpage

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// deletedView names the tenant as it was called, which is not the name of its DeletedTenant.
type deletedView struct {
	Namespace string             `json:"namespace"`
	Name      string             `json:"name"`
	Cause     v1alpha1.KeptCause `json:"cause"`
	Since     metav1.Time        `json:"since"`
	Erased    *metav1.Time       `json:"erased,omitempty"`
	Size      *int64             `json:"size,omitempty"`
}

func viewDeleted(deleted *v1alpha1.DeletedTenant, _ time.Time) deletedView {
	status := &deleted.Status
	return deletedView{
		Namespace: cmp.Or(status.TenantNamespace, deleted.Namespace), Name: cmp.Or(status.TenantName, deleted.Name),
		Cause: status.Cause, Since: status.Since, Erased: status.ExpiresAt, Size: bytesOf(status.Size),
	}
}
