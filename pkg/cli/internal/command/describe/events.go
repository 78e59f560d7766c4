package describe

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

const eventLimit = 15

// recentEvents returns the tenant's newest events, oldest first. It selects by UID, since an
// earlier tenant of the same name may have left events behind. The core API also serves the
// events that were recorded through events.k8s.io.
func recentEvents(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) ([]corev1.Event, error) {
	var list corev1.EventList
	if err := cluster.List(ctx, &list, client.InNamespace(t.Namespace), client.MatchingFields{"involvedObject.uid": string(t.UID)}); err != nil {
		return nil, cluster.Explain(err)
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	return list.Items[max(0, len(list.Items)-eventLimit):], nil
}

func lastSeen(event corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.LastTimestamp.IsZero():
		return event.LastTimestamp.Time
	case !event.EventTime.IsZero():
		return event.EventTime.Time
	}
	return event.CreationTimestamp.Time
}

func (p page) events(events []corev1.Event, err error) {
	if err != nil {
		fmt.Fprintf(p.text, "\nEvents: <unknown> (%s)\n", terminal.Line(err.Error()))
		return
	}
	var rows [][]string
	if len(events) > 0 {
		rows = append(rows, []string{"AGE", "TYPE", "REASON", "MESSAGE"})
	}
	for _, event := range events {
		age, count := terminal.Age(lastSeen(event), p.now), event.Count
		if event.Series != nil {
			count = event.Series.Count
		}
		if count > 1 {
			age += fmt.Sprintf(" (x%d)", count)
		}
		rows = append(rows, []string{age, terminal.Cell(event.Type), terminal.Cell(event.Reason), terminal.Line(event.Message)})
	}
	p.section("Events", rows)
}
