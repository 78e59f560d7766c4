//go:build e2e

package recovery_test

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestSchedule(t *testing.T) {
	s3, namespace := e2e.StartS3(t), e2e.Namespace(t, "schedule-"+rand.String(5))
	giveOperatorTheS3Credentials(t)
	destination := s3.Destination(t, namespace)
	tenant := e2e.Create(t, namespace, "blue", onStore("default"), func(s *spec) {
		s.Backup = v1alpha1.Backup{Schedule: " * * * * *\n", Keep: 1, Destination: &destination}
	})
	tenant.AwaitCondition(t, "BackupCurrent=True/Complete")
	current := len(tenant.States())
	var first string
	e2e.Eventually(t, "the first file", func() error {
		locations := s3.Locations(t)
		if len(locations) > 0 {
			first = locations[0]
		}
		return e2e.Mentions(first, "berth/"+namespace+"/blue/")
	})

	ask := func(name string, edit func(*v1alpha1.TenantBackupSpec)) *v1alpha1.TenantBackup {
		backup := &v1alpha1.TenantBackup{
			ObjectMeta: e2e.Named(namespace, name), Spec: v1alpha1.TenantBackupSpec{ClusterName: "blue", Destination: destination.DeepCopy()},
		}
		edit(&backup.Spec)
		e2e.Must(t, e2e.Management.Create(t.Context(), backup))
		return backup
	}
	await := func(backup *v1alpha1.TenantBackup, phase v1alpha1.TaskPhase, condition string, parts ...string) {
		t.Helper()
		e2e.Eventually(t, "TenantBackup "+backup.Name, func() error {
			return errors.Join(e2e.Same(phase, e2e.Get(t, backup).Status.Phase), e2e.HasCondition(backup.Status.Conditions, condition, parts...))
		})
	}
	secret := func(name string, data map[string]string) {
		e2e.Must(t, e2e.Management.Create(t.Context(), &corev1.Secret{ObjectMeta: e2e.Named(namespace, name), StringData: data}))
	}

	t.Log("Bad destinations get clear conditions, though the operator's own credentials would be let in.")
	secret("wrong", map[string]string{"AWS_ACCESS_KEY_ID": e2e.S3AccessKey, "AWS_SECRET_ACCESS_KEY": "wrong"})
	secret("empty", nil)
	await(ask("no-bucket", func(s *v1alpha1.TenantBackupSpec) { s.Destination.S3.Bucket = "absent" }),
		v1alpha1.TaskFailed, "Ready=False/BucketNotFound", "absent", "does not exist")
	await(ask("denied", func(s *v1alpha1.TenantBackupSpec) { s.Destination.S3.CredentialsSecretName = "wrong" }),
		v1alpha1.TaskFailed, "Ready=False/AccessDenied", "Secret wrong")
	await(ask("no-credentials", func(s *v1alpha1.TenantBackupSpec) { s.Destination.S3.CredentialsSecretName = "empty" }),
		v1alpha1.TaskPending, "Stalled=True/SecretUnusable", "AWS_ACCESS_KEY_ID")

	t.Log("A backup on request waits for its key, opens without Berth, and keeps its file when it is deleted.")
	e2e.Must(t, e2e.Write(t, tenant.AwaitReady(t).Config(t), "data", "kept"))
	manual := ask("manual", func(s *v1alpha1.TenantBackupSpec) { s.Destination.EncryptionSecretName = "late" })
	await(manual, v1alpha1.TaskPending, "Stalled=True/SecretUnusable", "late does not exist")
	secret("late", map[string]string{"key": e2e.BackupKey})
	await(manual, v1alpha1.TaskComplete, "Ready=True/Complete")
	kept := manual.Status.Location
	lines := linesOfBackup(t, s3.Path(kept))
	e2e.Must(t, e2e.Same(int(manual.Status.Objects)+2, len(lines)))
	e2e.Must(t, e2e.Mentions(lines[0], tenant.Status.ID, fmt.Sprintf(`"revision":%d`, manual.Status.Revision)))
	e2e.Must(t, e2e.Mentions(lines[len(lines)-1], manual.Status.Checksum))
	for what, pieces := range map[string][]string{"the Secret": {`{"key":"/secrets/default/data"`}, "an Event with its lease": {`{"key":"/events/`, `"ttl":`}} {
		if !slices.ContainsFunc(lines, func(line string) bool { return e2e.Mentions(line, pieces...) == nil }) {
			t.Errorf("the backup lacks %s", what)
		}
	}
	e2e.Must(t, e2e.Management.Delete(t.Context(), manual))
	e2e.AwaitGone(t, manual)

	t.Log("The next scheduled backup takes the place of the first.")
	e2e.Eventually(t, "retention", func() error {
		var list v1alpha1.TenantBackupList
		e2e.Must(t, e2e.Management.List(t.Context(), &list, client.InNamespace(namespace), client.HasLabels{v1alpha1.ScheduledLabel}))
		if len(list.Items) != 1 || list.Items[0].Status.Location == first {
			return fmt.Errorf("there are %d scheduled backups, or only the first", len(list.Items))
		}
		return e2e.Same(slices.Sorted(slices.Values([]string{kept, list.Items[0].Status.Location})), s3.Locations(t))
	})
	for _, state := range tenant.States()[current:] {
		e2e.Must(t, e2e.HasCondition(state.Status.Conditions, "BackupCurrent=True/Complete"))
	}

	t.Log("A schedule that fails says why, and the tenant stays Ready.")
	tenant.Edit(t, `{"backup": {"destination": {"s3": {"bucket": "absent"}}}}`)
	tenant.AwaitPhase(t, v1alpha1.TenantReady, "BackupCurrent=False/BackupFailed", "BucketNotFound", "absent")
	e2e.Must(t, e2e.HasCondition(tenant.Status.Conditions, "Stalled=False/NotStalled"))
	tenant.Edit(t, `{"backup": {"schedule": null}}`)
	tenant.Await(t, "without BackupCurrent", func(s *v1alpha1.TenantCluster) error {
		return e2e.Same(nil, meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionBackupCurrent))
	})

	t.Log("The loss of the namespace erases no file.")
	files, whole := s3.Locations(t), &corev1.Namespace{ObjectMeta: e2e.Named("", namespace)}
	e2e.Must(t, e2e.Management.Delete(t.Context(), whole))
	e2e.AwaitGone(t, whole)
	e2e.Must(t, errors.Join(e2e.Same(2, len(files)), e2e.Same(files, s3.Locations(t))))
}

// giveOperatorTheS3Credentials puts them in its environment for the length of the test.
func giveOperatorTheS3Credentials(t *testing.T) {
	set := func(ctx context.Context, variables ...string) {
		for _, args := range [][]string{append([]string{"set", "env"}, variables...), {"rollout", "status"}} {
			_, err := e2e.Sandbox.Kubectl(ctx, "", slices.Insert(args, 2, "--namespace", e2e.System, "deployment/berth")...)
			e2e.Must(t, err)
		}
	}
	t.Cleanup(func() { set(context.Background(), "AWS_ACCESS_KEY_ID-", "AWS_SECRET_ACCESS_KEY-") })
	set(t.Context(), "AWS_ACCESS_KEY_ID="+e2e.S3AccessKey, "AWS_SECRET_ACCESS_KEY="+e2e.S3SecretKey)
}

// linesOfBackup reads a file as docs/reference/backup-format.md says that anyone can, with no code of Berth's.
func linesOfBackup(t *testing.T, path string) []string {
	file, err := os.Open(path)
	e2e.Must(t, err)
	defer func() { _ = file.Close() }()
	key, err := age.NewScryptIdentity(e2e.BackupKey)
	e2e.Must(t, err)
	opened, err := age.Decrypt(file, key)
	e2e.Must(t, err)
	unzipped, err := gzip.NewReader(opened)
	e2e.Must(t, err)
	text, err := io.ReadAll(unzipped)
	e2e.Must(t, err)
	return slices.Collect(strings.Lines(string(text)))
}
