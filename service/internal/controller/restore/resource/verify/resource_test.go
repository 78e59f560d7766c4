package verify

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Stores: w.Stores, Buckets: w.Bucket, Readings: w.Readings})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func look(cc *controllercontext.Context) []string {
	status := cc.Object.Status
	if status.Objects == 0 {
		return strings.Fields(status.Location)
	}
	return rt.Lines(status.Location, fmt.Sprint(status.Objects, " objects of ", status.Version, " at ", status.Revision))
}

func verifying(w *rt.World) {
	w.Restore.Status.Phase, w.Restore.Status.Step = v1alpha1.TaskRunning, v1alpha1.RestoreVerifying
}

func editBackup(w *rt.World, edit func(*v1alpha1.TenantBackup)) {
	rt.Edit(w, rt.Namespace, "good", edit)
}

func TestEnsureCreated(t *testing.T) {
	located, noSecret := rt.Lines(rt.Location), chain.Invalid(v1alpha1.ReasonSecretUnusable, "there is no Secret s3")
	rt.Run(t, created, look, map[string]rt.Case{
		"the source is stored before it is read": {
			Given: func(w *rt.World) { w.Restore.Spec.BackupName = " Good\n" },
			Want:  rt.Result{Wrote: v1alpha1.RestoreVerifying, Found: located},
		},
		"the bucket alone is enough": {
			Given: func(w *rt.World) {
				w.Restore.Spec.BackupName, w.Restore.Spec.Source = "", &v1alpha1.BackupSource{Destination: *rt.Destination(), Location: "s3://backups/" + rt.Location}
			},
			Want: rt.Result{Wrote: v1alpha1.RestoreVerifying, Found: located},
		},
		"a whole backup is described": {
			Given: verifying,
			Want:  rt.Result{Wrote: v1alpha1.RestoreVerifying, Found: rt.Lines(rt.Location, "3 objects of v1.34.3 at 5000000")},
		},
		"a reading is waited for": {
			Given: func(w *rt.World) { verifying(w); w.Readings.Pending = true },
			Want:  rt.Result{Error: "waiting Running", Found: located},
		},
		"a missing TenantBackup": {
			Given: func(w *rt.World) { w.Restore.Spec.BackupName = "a/b" },
			Want:  rt.Result{Error: "invalid BackupNotFound"}, Says: []string{"spec.source"},
		},
		"a running TenantBackup is waited for": {
			Given: func(w *rt.World) {
				editBackup(w, func(b *v1alpha1.TenantBackup) { b.Status.Phase = v1alpha1.TaskRunning })
			},
			Want: rt.Result{Error: "waiting Pending"},
		},
		"a failed TenantBackup": {
			Given: func(w *rt.World) {
				editBackup(w, func(b *v1alpha1.TenantBackup) { b.Status.Phase = v1alpha1.TaskFailed })
			},
			Want: rt.Result{Error: "invalid BackupFailed"},
		},
		"a missing Secret is waited for": {
			Given: func(w *rt.World) { w.Bucket.OpenErr = noSecret },
			Want:  rt.Result{Error: "stalled SecretUnusable", Found: located}, Says: []string{"Secret s3"},
		},
		"a missing Secret does not keep a tenant stopped without end": {
			Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreCopying); w.Bucket.OpenErr = noSecret },
			Want:  rt.Result{Error: "transient SecretUnusable", Found: located},
		},
		"a wrong key": {
			Given: func(w *rt.World) { verifying(w); w.Bucket.EncryptionKey = "another key, long enough" },
			Want:  rt.Result{Error: "invalid WrongKey", Found: located},
		},
		"a file that lacks its last byte": {
			Given: func(w *rt.World) {
				verifying(w)
				w.Bucket.Files[rt.Location] = w.Bucket.Files[rt.Location][:len(w.Bucket.Files[rt.Location])-1]
			},
			Want: rt.Result{Error: "invalid BackupDamaged", Found: located},
		},
		"another whole backup in the file's place": {
			Given: func(w *rt.World) { verifying(w); w.Upload() },
			Want:  rt.Result{Error: "invalid BackupDamaged", Found: located}, Says: []string{"was replaced"},
		},
		"an undo stores its choice, the highest generation": {
			Given: func(w *rt.World) {
				w.Restore.Spec.Undo = &v1alpha1.Undo{}
				for _, prefix := range []string{"/b/9", "/b/10"} {
					w.Replaced(v1alpha1.Placement{Name: "home", Prefix: prefix}, "earlier")
				}
			},
			Want: rt.Result{Wrote: v1alpha1.RestoreVerifying, Found: rt.Lines("/b/10")},
		},
		"the data in use is nothing to go back to": {
			Given: func(w *rt.World) { w.Restore.Spec.Undo = &v1alpha1.Undo{}; w.Replaced(rt.Home, "earlier") },
			Want:  rt.Result{Error: "invalid NothingToUndo"},
		},
		"an undo does not bring a tenant back": {
			Given: func(w *rt.World) { w.Restore.Spec.Undo = &v1alpha1.Undo{}; w.Delete() },
			Want:  rt.Result{Error: "invalid TenantNotFound"}, Says: []string{"berth undelete blue"},
		},
		"after the switch no bucket is needed": {
			Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStarting); w.Bucket.OpenErr = noSecret },
			Want:  rt.Result{Found: located},
		},
	})
}

func TestMain(m *testing.M) { seeded.Run(m, 100) }

func TestLocate(t *testing.T) {
	for given, want := range map[string]string{
		"a/B.age": "a/B.age", " /a//b/\r\n": "a/b", "S3://Backups/a/b": "a/b", "backups/a": "backups/a",
		"s3://elsewhere/a": "", "s3://backups": "", " / ": "",
	} {
		got, err := locate(given, " backups/")
		if got != want || (err == nil) == (want == "") {
			t.Errorf("%q gives %q and %v, want %q", given, got, err, want)
		}
	}
}

func TestLocateSeesThroughEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringMatching(`[a-zA-Z0-9.-]+(/[a-zA-Z0-9.-]+){0,3}`).Draw(t, "key")
		given := rapid.StringMatching(`\s*(s3://backups/)?/*`).Draw(t, "before") + want + rapid.StringMatching(`/*\s*`).Draw(t, "after")
		if got, err := locate(given, "backups"); got != want {
			t.Fatalf("%q gives %q and %v", given, got, err)
		}
	})
}
