//go:build e2e

package recovery_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// TestDisaster follows docs/tasks/recovery.md from top to bottom, and runs its own commands.
func TestDisaster(t *testing.T) {
	namespace, s3 := e2e.Namespace(t, "disaster-"+rand.String(5)), e2e.StartS3(t)
	book := openRunbook(t, "NAMESPACE="+namespace, "TENANT=blue", "ENDPOINT="+s3.Endpoint, "BUCKET="+e2e.S3Bucket)
	tenant := e2e.Create(t, namespace, "blue", onStore("default"), e2e.ForWorkers)
	worker := e2e.Worker(t, namespace, project.DefaultKubernetesVersion)
	blue := tenant.Enter(t)
	blue.Join(t, worker)
	config, kubelet := blue.Config(t), kubeletProcess(t, worker)
	e2e.Must(t, e2e.Write(t, config, "kept", "whole"))
	runsNewPod(t, blue, "survivor")
	// A key that is there may be the only one that opens earlier backups.
	key := filepath.Join(book.dir, "backup.key")
	e2e.Must(t, os.WriteFile(key, []byte(e2e.BackupKey), 0o600))
	book.run(t, "Prepare")
	after, err := os.ReadFile(key)
	e2e.Must(t, errors.Join(err, e2e.Same(e2e.BackupKey, string(after))))

	e2e.Must(t, e2e.Write(t, config, "later", "lost"))
	book.run(t, "Go back to a backup")
	e2e.Must(t, e2e.Refused(e2e.Holds(t, config, "later", "lost"), "not found"))
	book.run(t, "Undo a restore")
	e2e.Must(t, e2e.Holds(t, config, "later", "lost"))
	e2e.Must(t, e2e.Mentions(book.run(t, "Make a clone"), "kept"))

	book.run(t, "Restore into another store")
	e2e.Must(t, errors.Join(e2e.Same("second", e2e.Get(t, blue.DeepCopy()).Spec.DataStore.Name), e2e.Holds(t, config, "kept", "whole")))
	e2e.Must(t, e2e.Same(e2e.Traces{Data: true, Record: true}, e2e.DialStore(t, "default").Traces(t, blue.Status.ID)))
	runsNewPod(t, blue, "moved")
	secrets := informSecrets(t, config)
	e2e.Must(t, e2e.Write(t, config, "last", "lost"))
	secrets(t, "kept", "last")
	revision := e2e.Get(t, &v1alpha1.TenantBackup{ObjectMeta: e2e.Named(namespace, "good")}).Status.Revision
	e2e.Must(t, e2e.Same(true, revision > 2_000_000))

	t.Logf("the management cluster is lost; the backup is of revision %d", revision)
	e2e.LoseManagement(t)
	locations := s3.Locations(t)
	e2e.Must(t, e2e.Same(1, len(locations)))
	book.env = append(book.env, "LOCATION="+locations[0])
	book.run(t, "Rebuild from the bucket")
	e2e.Must(t, e2e.Same([]string(nil), slices.Collect(maps.Keys(book.blocks))))

	t.Log("the old kubeconfig, the informer and the worker go on")
	e2e.Must(t, errors.Join(e2e.Holds(t, config, "kept", "whole"), e2e.Write(t, config, "new", "whole")))
	secrets(t, "kept", "new")
	runsNewPod(t, blue, "after")
	survivor, err := blue.API.CoreV1().Pods("default").Get(t.Context(), "survivor", metav1.GetOptions{})
	e2e.Must(t, errors.Join(err, e2e.Same(kubelet, kubeletProcess(t, worker))))
	e2e.Must(t, errors.Join(e2e.Same(corev1.PodRunning, survivor.Status.Phase), e2e.Same(int32(0), e2e.Restarts([]corev1.Pod{*survivor}))))
	e2e.Must(t, e2e.Same("default", e2e.Get(t, &v1alpha1.TenantCluster{ObjectMeta: e2e.Named(namespace, "blue")}).Status.DataStore.Name))

	t.Log("they also go on in a fresh external etcd, whose own revision is far lower")
	fresh := freshExternalStore(t, "anew")
	_, err = e2e.Run(t, "berth", "restore", "blue", "-n", namespace, "--yes", "--data-store", fresh, "--location", locations[0],
		"--endpoint", s3.Endpoint, "--bucket", e2e.S3Bucket, "--credentials-secret", "s3", "--encryption-secret", "backup-key")
	e2e.Must(t, errors.Join(err, e2e.Write(t, config, "fresh", "whole")))
	secrets(t, "fresh", "kept")
	runsNewPod(t, blue, "outside")
	blue.Berth(t, "delete", "--purge", "--yes")
}

// runbook holds the shell blocks of docs/tasks/recovery.md that have yet to be run, by heading.
type runbook struct {
	blocks map[string]string
	dir    string
	env    []string
}

func openRunbook(t *testing.T, env ...string) *runbook {
	page, err := os.ReadFile("../../docs/tasks/recovery.md")
	e2e.Must(t, err)
	book := &runbook{blocks: map[string]string{}, dir: t.TempDir(), env: env}
	for section := range strings.SplitSeq(string(page), "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
			book.blocks[heading] += block[1]
		}
	}
	credentials := fmt.Sprintf("AWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s\n", e2e.S3AccessKey, e2e.S3SecretKey)
	e2e.Must(t, os.WriteFile(filepath.Join(book.dir, "s3.env"), []byte(credentials), 0o600))
	return book
}

func (b *runbook) run(t *testing.T, heading string) string {
	t.Helper()
	script, found := b.blocks[heading]
	if !found {
		t.Fatalf("the runbook has no commands under %q", heading)
	}
	delete(b.blocks, heading)
	shell := e2e.Sandbox.Command(t.Context(), "sh", "-euc", script)
	shell.Dir, shell.Env = b.dir, append(shell.Env, b.env...)
	out, err := shell.CombinedOutput()
	t.Logf("%s:\n%s", heading, out)
	e2e.Must(t, err)
	return string(out)
}

// freshExternalStore makes a DataStore of an etcd that has seen no writes.
func freshExternalStore(t *testing.T, name string) string {
	const endpoint = "https://" + e2e.TestAddress + ":23791"
	secret := &corev1.Secret{ObjectMeta: e2e.Named(e2e.System, name), Data: e2e.StartEtcd(t, endpoint)}
	e2e.EnableAuth(t, endpoint, secret.Data)
	store := &v1alpha1.DataStore{ObjectMeta: e2e.Named("", name)}
	store.Spec.Etcd.External = &v1alpha1.ExternalEtcd{Endpoints: []string{endpoint}, CredentialsSecretName: secret.Name}
	for _, object := range []client.Object{secret, store} {
		e2e.Must(t, e2e.Management.Create(t.Context(), object))
		t.Cleanup(func() {
			e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(context.Background(), object) })
		})
	}
	return e2e.AwaitStore(t, name, "Ready=True/Available").Name
}
