//go:build apiserver

package service

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/secretbox"
)

func TestAPIRestoreNeedsTheKeysOfDataThatOutlivedItsKeyring(t *testing.T) {
	p, bucket := newPlatform(t), newOpenBucket(t)
	operator, tenant := p.startWithData(t)
	bucket.giveTo(t, p.namespace)
	location, keys, was := bucket.backUp(t, tenant).Status.Location, keysOf(tenant), tenant.Status.DataStore.Prefix
	operator.stop(t)
	must(t, reload(t, keys))
	encryption, err := secretbox.Of(keys.Data, v1alpha1.KeyRotation{})
	must(t, err)
	_, err = p.root.Put(t.Context(), was+"/secrets/default/later", string(encryption[0].Seal([]byte("later"))))
	must(t, err)

	// The management cluster's objects are lost, and the store is not.
	must(t, admin.Patch(t.Context(), tenant, merge(`{"metadata":{"finalizers":null}}`)))
	must(t, errors.Join(admin.Delete(t.Context(), tenant), admin.Delete(t.Context(), keys)))
	contents := p.contents(t)

	// This backup names the same tenant and ID, and has other keys.
	bucket.locked(func() {
		var header archive.Header
		_, err := archive.Read(bytes.NewReader(bucket.files[location]), bucket.backupKey,
			func(read archive.Header) error { header = read; return nil }, func(archive.Entry) error { return nil })
		must(t, err)
		header.Keys, err = keyring.NewKeys(tenant.Status.ID, nil, time.Now())
		must(t, err)
		var file bytes.Buffer
		_, err = archive.Write(&file, bucket.backupKey, header, func(add func(archive.Entry) error) error { return add(archive.Entry{Key: []byte("/key")}) })
		must(t, err)
		bucket.files["other-keys"] = file.Bytes()
	})
	startOperator(t, false)
	createOnly := bucket.restoreOf(tenant.Name, location)
	createOnly.Spec.CreateOnly = true
	for want, restore := range map[string]*v1alpha1.TenantRestore{
		v1alpha1.ReasonForeignBackup: bucket.restoreOf(tenant.Name, "other-keys"), v1alpha1.ReasonNameTaken: createOnly,
	} {
		addTask(t, p.namespace, strings.ToLower(want), restore)
		eventually(t, func() error { return shows(t, restore, v1alpha1.ConditionReady, "False "+want) })
	}
	expect(t, contents, p.contents(t))

	restore := addTask(t, p.namespace, "own", bucket.restoreOf(tenant.Name, location))
	eventually(t, func() error { return shows(t, restore, v1alpha1.ConditionReady, "False Running: The data is restored") })
	expect(t, was, restore.Status.PreviousDataStore.Prefix)
	expect(t, contents, slices.DeleteFunc(p.contents(t), func(entry string) bool { return entry == restore.Status.DataStore.Prefix+"/key=data" }))

	// The restored tenant has no kubelet to serve on, so the old data has no end yet.
	var kept v1alpha1.DeletedTenantList
	eventually(t, func() error {
		must(t, admin.List(t.Context(), &kept, client.InNamespace(p.namespace)))
		if len(kept.Items) != 1 || kept.Items[0].Status.Cause != v1alpha1.KeptReplaced {
			return fmt.Errorf("the replaced data is not listed: %+v", kept.Items)
		}
		return nil
	})
	expect(t, nil, kept.Items[0].Status.ExpiresAt)
}
