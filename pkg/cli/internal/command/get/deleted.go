package get

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/duration"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kept"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/listing"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

var deletedKind = listing.Kind{
	GroupVersionKind: kube.DeletedKind, Plural: "deleted tenants", Name: usage.TenantName, Row: deletedRow,
	Header: listing.Row{
		Always: []string{"NAMESPACE", "NAME", "ID", "CAUSE", "AGE", "ERASED IN", "SIZE"},
		Wide:   []string{"VERSION", "STORE", "MESSAGE"},
	},
	Select: func(ctx context.Context, cluster *kube.Cluster, query kube.Query) ([]unstructured.Unstructured, error) {
		return kept.Raw(ctx, cluster, query.Namespace, query.Name)
	},
}

func deletedRow(change kube.Change, _ string) (listing.Row, error) {
	entry, err := kube.Decode[v1alpha1.DeletedTenant](change.Object)
	if err != nil {
		return listing.Row{}, err
	}
	status, left, size := entry.Status, "", ""
	if status.ExpiresAt != nil {
		left = duration.HumanDuration(max(time.Until(status.ExpiresAt.Time), 0))
	}
	if status.Size != nil {
		size = status.Size.String()
	}
	return listing.Row{
		Always: []string{status.TenantNamespace, status.TenantName, status.ID, string(status.Cause), terminal.Age(status.Since.Time, time.Now()), left, size},
		Wide:   []string{status.Version, status.DataStore.Name, tenantstate.Condition(entry, v1alpha1.ConditionReady).Message},
	}, nil
}
