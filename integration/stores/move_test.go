//go:build e2e

package stores_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/internal/postgrestest"
)

func TestMove(t *testing.T) {
	namespace := e2e.Namespace(t, "move")
	second := managedStore(t, "second")
	sql, url := postgresStore(t, "sql")
	blue := e2e.Create(t, namespace, "blue", onStore("default")).AwaitReady(t)
	blue.AwaitSettled(t)
	config, pods := blue.Config(t), podStarts(t, blue)
	e2e.Must(t, e2e.Write(t, config, "kept", "whole"))
	writer := e2e.StartWriter(t, config, 1000, 10*time.Millisecond)

	t.Log("to a newer etcd, to PostgreSQL, and off that to the older etcd")
	home := e2e.DialStore(t, "default")
	blue.Berth(t, "move", "--data-store", second.Name)
	e2e.Eventually(t, "the old copy to go", func() error { return e2e.Same(e2e.Traces{}, home.Traces(t, blue.Status.ID)) })
	blue.Berth(t, "move", "--data-store", sql.Name)
	deleteStore(t, second)
	rows, err := postgrestest.Query(t.Context(), url, "SELECT count(*) FROM kine WHERE name LIKE '/"+blue.Status.ID+"/1/secrets/default/kept'")
	e2e.Must(t, errors.Join(err, e2e.Same(1, rows), e2e.Write(t, config, "in-sql", "whole")))
	e2e.Berth(t, "drain", sql.Name)
	deleteStore(t, sql)
	e2e.AwaitGone(t, second)
	e2e.AwaitGone(t, sql)

	t.Log("the proxy is replaced")
	proxies := e2e.Proxies(e2e.AwaitStore(t, "default", "Ready=True/Available"))
	selector := labels.FormatLabels(proxies)
	e2e.Kubectl(t, "-n", e2e.System, "rollout", "restart", "deployment", "-l", selector)
	e2e.Kubectl(t, "-n", e2e.System, "rollout", "status", "deployment", "-l", selector, "--timeout=3m")
	e2e.Eventually(t, "the old pods to go", func() error {
		return e2e.Same(2, len(strings.Fields(e2e.Kubectl(t, "-n", e2e.System, "get", "pods", "-o", "name", "-l", selector))))
	})

	writer.Finish(t)
	e2e.Must(t, errors.Join(
		e2e.Holds(t, config, "kept", "whole"), e2e.Holds(t, config, "in-sql", "whole"), e2e.Same(pods, podStarts(t, blue)), blue.AlwaysServed(2),
		e2e.Same("default", e2e.Get(t, blue.DeepCopy()).Status.DataStore.Name),
	))
	_, err = e2e.Run(t, "berth", "move", blue.Name, "-n", namespace, "--data-store", "typo")
	e2e.Must(t, e2e.Refused(err, `there is no DataStore "typo"`))
	blue.Delete(t)
}
