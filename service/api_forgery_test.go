//go:build apiserver

package service

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// openBucket is a simulated S3 server that lets anyone in, so that only the operator can keep namespaces apart.
type openBucket struct {
	destination v1alpha1.Destination
	// These are the values in the destination's Secrets.
	accessKey, secretKey, backupKey string

	mutex    sync.Mutex
	files    map[string][]byte
	requests int
}

func newOpenBucket(t *testing.T) *openBucket {
	b := &openBucket{files: map[string][]byte{}, accessKey: rand.Text(), secretKey: rand.Text(), backupKey: rand.Text()}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	b.destination = v1alpha1.Destination{S3: v1alpha1.S3{Endpoint: server.URL, Bucket: "backups", CredentialsSecretName: "s3"}, EncryptionSecretName: "backup-key"}
	return b
}

func (b *openBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.requests++
	switch location := strings.TrimPrefix(r.URL.Path, "/backups/"); {
	case r.Method == http.MethodPut:
		b.files[location] = body
	case r.Method == http.MethodDelete:
		delete(b.files, location)
	case b.files[location] == nil:
		// A server may repeat what it was sent.
		w.WriteHeader(http.StatusForbidden)
		_, _ = fmt.Fprintf(w, "<Error><Code>AccessDenied</Code><Message>%s</Message></Error>", b.accessKey)
	default:
		w.Header().Set("Content-Length", fmt.Sprint(len(b.files[location])))
		_, _ = w.Write(b.files[location])
	}
}

// locked runs do while the server does nothing.
func (b *openBucket) locked(do func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	do()
}

func addSecret(t *testing.T, namespace, name string, data map[string]string) {
	t.Helper()
	must(t, admin.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, StringData: data}))
}

func (b *openBucket) giveTo(t *testing.T, namespace string) {
	addSecret(t, namespace, "s3", map[string]string{"AWS_ACCESS_KEY_ID": b.accessKey, "AWS_SECRET_ACCESS_KEY": b.secretKey})
	addSecret(t, namespace, "backup-key", map[string]string{"key": b.backupKey})
}

// addTask creates a backup or restore, and removes it after the test, since every operator sees it.
func addTask[T client.Object](t *testing.T, namespace, name string, task T) T {
	t.Helper()
	task.SetNamespace(namespace)
	task.SetName(name)
	must(t, admin.Create(t.Context(), task))
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		must(t, client.IgnoreNotFound(admin.Patch(ctx, task, merge(`{"metadata":{"finalizers":null}}`))))
		must(t, client.IgnoreNotFound(admin.Delete(ctx, task)))
	})
	return task
}

// backUp takes a backup of a tenant that has no pods, and so first simulates that one has run.
func (b *openBucket) backUp(t *testing.T, tenant *v1alpha1.TenantCluster) *v1alpha1.TenantBackup {
	records := tenantrecord.Records{Objects: owned.Objects{Client: admin, Live: admin}, Namespace: home}
	eventually(t, func() error {
		record, err := records.Get(t.Context(), client.ObjectKeyFromObject(tenant))
		must(t, err)
		record.Version = tenant.Spec.Version
		return records.Save(t.Context(), record)
	})
	backup := addTask(t, tenant.Namespace, "nightly", &v1alpha1.TenantBackup{
		Spec: v1alpha1.TenantBackupSpec{ClusterName: tenant.Name, Destination: &b.destination},
	})
	eventually(t, func() error { return shows(t, backup, v1alpha1.ConditionReady, "True") })
	return backup
}

func (b *openBucket) restoreOf(cluster, location string) *v1alpha1.TenantRestore {
	return &v1alpha1.TenantRestore{
		Spec: v1alpha1.TenantRestoreSpec{ClusterName: cluster, Source: &v1alpha1.BackupSource{Destination: b.destination, Location: location}},
	}
}

func TestAPIAnotherNamespaceReachesNothingOfATenant(t *testing.T) {
	p, bucket := newPlatform(t), newOpenBucket(t)
	operator, victim := p.startWithData(t)
	bucket.giveTo(t, p.namespace)
	backup, keys := bucket.backUp(t, victim), keysOf(victim)
	must(t, reload(t, keys))
	operator.stop(t)
	contents, keysVersion := p.contents(t), keys.ResourceVersion
	var requests int
	bucket.locked(func() { requests = bucket.requests })

	elsewhere := newNamespace(t)
	named, forged := nameAcrossNamespaces(t, elsewhere, bucket, backup), forgeTasks(t, elsewhere, victim, backup)
	operator = startOperator(t, false)
	for object, want := range named {
		eventually(t, func() error { return shows(t, object, v1alpha1.ConditionReady, "False "+want) })
	}
	operator.settle(t)
	for _, task := range forged {
		must(t, admin.Delete(t.Context(), task))
	}
	operator.settle(t)
	expect(t, contents, p.contents(t))
	bucket.locked(func() { expect(t, requests, bucket.requests) })

	// Whoever has the backup key can write a backup with the victim's ID, prefix and store certificate.
	elsewhere = newNamespace(t)
	bucket.giveTo(t, elsewhere)
	bucket.forge(t, backup.Status.Location, "forged", archive.Entry{Key: []byte("/../../" + victim.Status.ID + "/1/key"), Value: []byte("forged")})
	addTask(t, elsewhere, "clone", bucket.restoreOf("clone", "forged"))
	clone := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: elsewhere, Name: "clone"}}
	eventually(t, func() error { return reload(t, clone) })
	eventually(t, func() error { return awaitsPods(t, clone) })
	expect(t, false, clone.Status.ID == victim.Status.ID)

	files := &corev1.Secret{ObjectMeta: key.PodSecret(clone)}
	must(t, reload(t, files))
	certificate, err := tls.X509KeyPair(files.Data[key.StoreClient+".crt"], files.Data[key.StoreClient+".key"])
	must(t, err)
	expect(t, etcd.User(clone.Status.ID), certificate.Leaf.Subject.CommonName)
	expect(t, contents, slices.DeleteFunc(p.contents(t), func(entry string) bool { return strings.Contains(entry, clone.Status.ID) }))
	must(t, reload(t, keys))
	expect(t, keysVersion, keys.ResourceVersion)
}

// nameAcrossNamespaces makes objects that name what only the backup's namespace has, and returns the reason that each must fail with.
func nameAcrossNamespaces(t *testing.T, namespace string, bucket *openBucket, backup *v1alpha1.TenantBackup) map[chain.Object]string {
	qualified := func(name string) string { return backup.Namespace + "/" + name }
	restore := func(name, cluster, from string) chain.Object {
		return addTask(t, namespace, name, &v1alpha1.TenantRestore{Spec: v1alpha1.TenantRestoreSpec{ClusterName: cluster, BackupName: from}})
	}
	backUp := func(name, cluster string) chain.Object {
		return addTask(t, namespace, name, &v1alpha1.TenantBackup{Spec: v1alpha1.TenantBackupSpec{ClusterName: cluster, Destination: &bucket.destination}})
	}
	far := bucket.restoreOf("copy", backup.Status.Location)
	far.Spec.Source.Destination.S3.CredentialsSecretName, far.Spec.Source.Destination.EncryptionSecretName = qualified("s3"), qualified("backup-key")
	return map[chain.Object]string{
		restore("its-backup", "copy", backup.Name):                                             v1alpha1.ReasonBackupNotFound,
		restore("its-backup-in-full", "copy", qualified(backup.Name)):                          v1alpha1.ReasonBackupNotFound,
		restore("into-it", qualified(backup.Spec.ClusterName), backup.Name):                    v1alpha1.ReasonValidationFailed,
		addTask(t, namespace, "its-secrets", bucket.restoreOf("copy", backup.Status.Location)): v1alpha1.ReasonSecretUnusable,
		addTask(t, namespace, "its-secrets-in-full", far):                                      v1alpha1.ReasonValidationFailed,
		backUp("of-it", backup.Spec.ClusterName):                                               v1alpha1.ReasonTenantNotFound,
		backUp("of-it-in-full", qualified(backup.Spec.ClusterName)):                            v1alpha1.ReasonTenantNotFound,
	}
}

// forgeTasks makes backups and restores, in each state, whose status claims the victim's data and file.
func forgeTasks(t *testing.T, namespace string, victim *v1alpha1.TenantCluster, backup *v1alpha1.TenantBackup) (tasks []client.Object) {
	for _, phase := range []v1alpha1.TaskPhase{v1alpha1.TaskRunning, v1alpha1.TaskComplete, v1alpha1.TaskFailed} {
		forged := addTask(t, namespace, strings.ToLower(string(phase)), &v1alpha1.TenantBackup{Spec: v1alpha1.TenantBackupSpec{
			ClusterName: victim.Name, Destination: backup.Spec.Destination, DeletionPolicy: v1alpha1.DeletionPolicyDelete,
		}})
		forged.Status = *backup.Status.DeepCopy()
		forged.Status.Phase = phase
		must(t, admin.Status().Update(t.Context(), forged))
		tasks = append(tasks, forged)

		for _, step := range []v1alpha1.RestoreStep{v1alpha1.RestoreStopping, v1alpha1.RestoreCopying, v1alpha1.RestoreStarting} {
			restore := addTask(t, namespace, strings.ToLower(string(phase)+"-"+string(step)),
				&v1alpha1.TenantRestore{Spec: v1alpha1.TenantRestoreSpec{ClusterName: victim.Name, BackupName: forged.Name}})
			restore.Status.TaskStatus, restore.Status.Step = forged.Status.TaskStatus, step
			restore.Status.DataStore, restore.Status.PreviousDataStore = victim.Status.DataStore, victim.Status.DataStore
			must(t, admin.Status().Update(t.Context(), restore))
			tasks = append(tasks, restore)
		}
	}
	return tasks
}

// forge stores a backup with the header of another, as whoever has the key can.
func (b *openBucket) forge(t *testing.T, model, location string, entry archive.Entry) {
	b.locked(func() {
		var header archive.Header
		_, err := archive.Read(bytes.NewReader(b.files[model]), b.backupKey,
			func(read archive.Header) error { header = read; return nil }, func(archive.Entry) error { return nil })
		must(t, err)
		var file bytes.Buffer
		_, err = archive.Write(&file, b.backupKey, header, func(add func(archive.Entry) error) error { return add(entry) })
		must(t, err)
		b.files[location] = file.Bytes()
	})
}
