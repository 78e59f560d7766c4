package disks

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/nodedisk"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func created(w *ft.World) func(context.Context, *controllercontext.Context) error {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	claimed := func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoining) }
	with := func(edit func(*corev1.PersistentVolumeClaim)) func(*ft.World) {
		return func(w *ft.World) { edit(pooltest.Running(w, v1alpha1.ClaimJoined).Disk) }
	}
	ft.Run(t, pooltest.Writing(created), ft.Cases[[]string]{
		"a new node gets one":     {Given: claimed, State: []string{"create PersistentVolumeClaim"}},
		"one that exists is left": {Given: with(func(*corev1.PersistentVolumeClaim) {})},
		"a kept one is taken up": {
			Given: with(func(disk *corev1.PersistentVolumeClaim) { disk.Annotations[nodedisk.KeptAnnotation] = "erased" }),
			State: []string{"patch PersistentVolumeClaim"},
		},
		"a blank one that was asked for otherwise is replaced": {
			Given: with(func(disk *corev1.PersistentVolumeClaim) {
				disk.Spec.VolumeName, disk.Annotations[requestAnnotation] = "", "10Gi/mistyped"
			}),
			State: []string{"delete PersistentVolumeClaim"},
		},
		"a blank one as asked for is left": {
			Given: with(func(disk *corev1.PersistentVolumeClaim) {
				disk.Spec.VolumeName, disk.Annotations[requestAnnotation] = "", "10Gi/"
			}),
		},
		"one that is to be filled is left": {Given: with(func(disk *corev1.PersistentVolumeClaim) {
			disk.Spec = corev1.PersistentVolumeClaimSpec{DataSource: &corev1.TypedLocalObjectReference{Name: "snapshot"}}
		})},
		"someone else's is not":     {Given: with(func(disk *corev1.PersistentVolumeClaim) { disk.Labels = nil }), Want: []string{"invalid NameTaken"}},
		"a released node gets none": {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimResetting) }},
		"a quota is quoted": {Want: []string{"invalid VolumePending"}, Says: []string{"exceeded quota"}, Given: func(w *ft.World) {
			claimed(w)
			w.RefuseAll("create", apierrors.NewForbidden(corev1.Resource("persistentvolumeclaims"), "disk", errors.New("exceeded quota")))
		}},
	})
}

func TestAMachinesDiskFitsItsVolume(t *testing.T) {
	spec := v1alpha1.NodePoolSpec{MicroVMs: &v1alpha1.PoolMicroVMs{NodeDisk: v1alpha1.NodeDisk{StorageClassName: " Fast"}}}
	disk := desired(spec, metav1.ObjectMeta{}).Spec
	testenv.Equal(t, "size and class", "11Gi fast", disk.Resources.Requests.Storage().String()+" "+*disk.StorageClassName)
}
