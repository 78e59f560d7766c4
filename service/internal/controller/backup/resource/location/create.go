package location

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
)

// EnsureCreated makes a backup that can start Running.
func (*Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Destination == nil {
		return nil
	}
	status := &cc.Object.Status
	// A backup that starts again keeps its place, and so overwrites whatever an earlier operator left there.
	if status.Destination == nil || *status.Destination != *cc.Destination {
		status.Destination, status.Location = cc.Destination, desired(cc)
	}
	status.Phase, status.StartedAt = v1alpha1.TaskRunning, new(metav1.NewTime(cc.Now))
	return cc.WriteStatus(ctx)
}

// EnsureDeleted does nothing: cleanup needs the location.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
