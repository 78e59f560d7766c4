package tenantrecord

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/service/internal/store/placement"
)

func TestMain(m *testing.M) { seeded.Run(m, 1000) }

// A namespace that was made anew is younger than every record that its predecessor left.
func TestNamespaceMadeAnewOwnsNoEarlierKeyring(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		after := func(since metav1.Time, least int, label string) metav1.Time {
			return metav1.NewTime(since.Add(time.Duration(rapid.IntRange(least, 1000).Draw(t, label)) * time.Second))
		}
		first := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{UID: "first", CreationTimestamp: metav1.Unix(1e9, 0)}}
		record := &Record{stored: &corev1.Secret{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: after(first.CreationTimestamp, 0, "keyring")}}}
		second := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{UID: "second", CreationTimestamp: after(record.stored.CreationTimestamp, 1, "second")}}
		switch rapid.SampledFrom([]string{"of the last release", "in use", "kept"}).Draw(t, "kind") {
		case "in use":
			record.NamespaceUID = first.UID
		case "kept":
			// Its Secret may be made after the namespace has come again.
			record.NamespaceUID, record.Kept, record.stored.CreationTimestamp = first.UID, &placement.Kept{}, after(record.stored.CreationTimestamp, 0, "kept")
		}
		if !record.BelongsTo(first) || record.BelongsTo(second) {
			t.Fatalf("it belongs to the first namespace: %t; to the second: %t", record.BelongsTo(first), record.BelongsTo(second))
		}
	})
}
