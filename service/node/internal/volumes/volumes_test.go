package volumes

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/record"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/testenv"
)

type world struct {
	Provisioner
	claim  *corev1.PersistentVolumeClaim
	class  *storagev1.StorageClass
	volume *corev1.PersistentVolume
}

type state struct {
	Writes []string
	Folder bool
}

func TestSync(t *testing.T) {
	made := func(edit func(*corev1.PersistentVolume)) func(*world) {
		return func(w *world) {
			w.volume = w.volumeFor(w.claim, w.class)
			w.volume.Status.Phase = corev1.VolumeReleased
			testenv.Must(t, os.MkdirAll(w.volume.Spec.Local.Path, 0o700))
			edit(w.volume)
		}
	}
	stays := state{Folder: true}
	testenv.Run(t, map[string]testenv.Case[*world, bool, state]{
		"a claim for this node gets a volume": {State: state{[]string{"create"}, true}},
		"one for another does not":            {Given: func(w *world) { w.claim.Annotations[selectedNodeAnnotation] = "b" }},
		"nor one of another provisioner":      {Given: func(w *world) { w.claim.Annotations[provisionerAnnotation] = "example.com/other" }},
		"a copy is not faked by an empty folder": {
			Given: func(w *world) { w.claim.Spec.DataSource = &corev1.TypedLocalObjectReference{} }, Says: []string{"ProvisioningFailed", "dataSource"},
		},
		"a folder cannot be shared":   {Given: func(w *world) { w.claim.Spec.AccessModes[0] = corev1.ReadWriteMany }, Says: []string{"ReadWriteOnce"}},
		"a released volume is erased": {Given: made(func(*corev1.PersistentVolume) {}), State: state{Writes: []string{"delete"}}},
		"a bound one stays":           {Given: made(func(v *corev1.PersistentVolume) { v.Status.Phase = corev1.VolumeBound }), State: stays},
		"so does a retained one":      {Given: made(func(v *corev1.PersistentVolume) { v.Spec.PersistentVolumeReclaimPolicy = "Retain" }), State: stays},
		"and another node's":          {Given: made(func(v *corev1.PersistentVolume) { v.Spec.NodeAffinity = nil }), State: stays},
		"no other folder is erased":   {Given: made(func(v *corev1.PersistentVolume) { v.Spec.Local.Path = filepath.Dir(v.Spec.Local.Path) }), State: stays},
	}, func(t *testing.T) (*world, testenv.Call[bool, state]) {
		api, events := fake.NewClientset(), record.NewFakeRecorder(1)
		w := &world{Provisioner: Provisioner{Node: "a", Dir: t.TempDir(), Client: api, Events: events}, class: &storagev1.StorageClass{}}
		w.claim = &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{UID: "1", Annotations: map[string]string{provisionerAnnotation: nodeprotocol.Provisioner, selectedNodeAnnotation: "a"}},
			Spec:       corev1.PersistentVolumeClaimSpec{AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}},
		}
		return w, func() (failed bool, _ state, _ string) {
			volumes := slices.DeleteFunc([]*corev1.PersistentVolume{w.volume}, func(v *corev1.PersistentVolume) bool { return v == nil })
			err := w.Sync(t.Context(), []*corev1.PersistentVolumeClaim{w.claim}, volumes, []*storagev1.StorageClass{w.class})
			_, missing := os.Stat(filepath.Join(w.Dir, "pvc-1"))
			s := state{Folder: missing == nil}
			for _, action := range api.Actions() {
				s.Writes = append(s.Writes, action.GetVerb())
			}
			close(events.Events)
			return err != nil, s, <-events.Events
		}
	})
}
