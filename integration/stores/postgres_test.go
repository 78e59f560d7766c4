//go:build e2e

package stores_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/internal/postgrestest"
)

func TestPostgres(t *testing.T) {
	namespace, s3 := e2e.Namespace(t, "postgres"), e2e.StartS3(t)
	store, url := postgresStore(t, "database")
	destination := s3.Destination(t, namespace)
	blue := e2e.Create(t, namespace, "blue", onStore(store.Name), func(s *spec) { s.Backup.Destination = &destination }).AwaitReady(t)
	config := blue.Config(t)
	e2e.Must(t, e2e.Write(t, config, "kept", "whole"))
	e2e.AwaitStore(t, store.Name, "Ready=True/Available", "PostgreSQL")
	holds := func(later bool) {
		t.Helper()
		e2e.Must(t, errors.Join(e2e.Holds(t, config, "kept", "whole"), e2e.Same(later, e2e.Holds(t, config, "later", "lost") == nil)))
	}

	t.Log("a backup, a restore and its undoing")
	blue.Berth(t, "backup", "--name", "of-postgres")
	e2e.Must(t, e2e.Write(t, config, "later", "lost"))
	blue.Berth(t, "restore", "--from", "of-postgres", "--yes")
	holds(false)

	t.Log("the replaced data moves along, and a backup of moved data is whole")
	blue.Berth(t, "move", "--data-store", "default")
	blue.Berth(t, "backup", "--name", "of-etcd")
	blue.Berth(t, "restore", "--undo", "--yes")
	holds(true)
	blue.Berth(t, "restore", "--from", "of-etcd", "--data-store", store.Name, "--yes")
	holds(false)

	t.Log("a wrong password is named, and not shown")
	wrong := strings.Replace(url, "word", "wrong", 1)
	secret := &corev1.Secret{ObjectMeta: e2e.Named(e2e.System, store.Name)}
	e2e.Patch(t, secret, `{"stringData": {"url": %q}}`, wrong)
	refused := e2e.AwaitStore(t, store.Name, "Ready=False/InvalidCredentials", "password authentication failed")
	e2e.Must(t, e2e.Same(false, strings.Contains(fmt.Sprint(refused.Status), "wrong%")))
	holds(false)
	e2e.Patch(t, secret, `{"stringData": {"url": %q}}`, url)

	blue.Delete(t)
	live := "SELECT count(*) FROM kine AS k WHERE name LIKE '/%' AND deleted = 0 AND id = (SELECT max(id) FROM kine WHERE name = k.name)"
	rows, err := postgrestest.Query(t.Context(), url, live)
	e2e.Must(t, errors.Join(err, e2e.Same(0, rows)))
	deleteStore(t, store)
	e2e.AwaitGone(t, store)
}
