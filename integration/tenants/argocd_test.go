//go:build e2e

package tenants_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"testing"

	lua "github.com/yuin/gopher-lua"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// argoHealth runs the shipped script in the interpreter that Argo CD uses, with just the libraries that it opens by default.
func argoHealth(t *testing.T, object client.Object) string {
	var settings struct{ Data map[string]string }
	text, err := os.ReadFile("../../argocd/health.yaml")
	e2e.Must(t, errors.Join(err, yaml.Unmarshal(text, &settings)))
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	e2e.Must(t, err)

	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetTop(0)
	state.SetGlobal("obj", luaValue(state, fields))
	e2e.Must(t, state.DoString(settings.Data["resource.customizations.health.berth.dev_"+reflect.TypeOf(object).Elem().Name()]))
	return state.GetField(state.Get(-1), "status").String()
}

func luaValue(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case nil:
		return lua.LNil
	case int64:
		return lua.LNumber(value)
	case map[string]any:
		for name, inner := range value {
			table.RawSetString(name, luaValue(state, inner))
		}
	case []any:
		for _, inner := range value {
			table.Append(luaValue(state, inner))
		}
	default:
		return lua.LString(fmt.Sprint(value))
	}
	return table
}

func TestArgoHealth(t *testing.T) {
	namespace := e2e.Namespace(t, "argo")
	becomes := func(want string, object client.Object) {
		t.Helper()
		e2e.Eventually(t, object.GetName()+" to be "+want, func() error { return e2e.Same(want, argoHealth(t, e2e.Get(t, object))) })
	}
	made := func(object client.Object) client.Object {
		e2e.Must(t, errors.Join(e2e.Management.Create(t.Context(), object), e2e.Same("Progressing", argoHealth(t, object))))
		return object
	}
	destination := e2e.StartS3(t).Destination(t, namespace)
	tenant := e2e.Create(t, namespace, "blue", func(s *spec) { s.Backup.Destination = &destination })
	tenant.AwaitSettled(t)
	for _, state := range tenant.States() {
		want := "Progressing"
		if state.Status.Phase == v1alpha1.TenantReady && e2e.HasCondition(state.Status.Conditions, "Reconciling=False/Reconciled") == nil {
			want = "Healthy"
		}
		e2e.Must(t, e2e.Same(want, argoHealth(t, state)))
	}
	becomes("Healthy", &v1alpha1.DataStore{ObjectMeta: e2e.Named("", "default")})
	becomes("Healthy", e2e.Allow(t, namespace, "none"))
	becomes("Healthy", made(&v1alpha1.TenantBackup{ObjectMeta: e2e.Named(namespace, "good"), Spec: v1alpha1.TenantBackupSpec{ClusterName: "blue"}}))
	becomes("Degraded", made(&v1alpha1.TenantRestore{
		ObjectMeta: e2e.Named(namespace, "bad"), Spec: v1alpha1.TenantRestoreSpec{ClusterName: "other", BackupName: "missing"},
	}))
	pool := &v1alpha1.NodePool{ObjectMeta: e2e.Named(namespace, "hostless"), Spec: v1alpha1.NodePoolSpec{ClusterName: "blue", Replicas: new(int32(1))}}
	becomes("Degraded", made(pool))
	e2e.Patch(t, pool, `{"spec": {"replicas": 0}}`)
	becomes("Healthy", pool)
	host := made(&v1alpha1.Host{ObjectMeta: e2e.Named(namespace, "unenrolled")}).(*v1alpha1.Host)
	e2e.Eventually(t, "the host", func() error { return e2e.HasCondition(e2e.Get(t, host).Status.Conditions, "Ready=False/Enrolling") })
	becomes("Progressing", host)
	e2e.Patch(t, tenant.DeepCopy(), `{"metadata": {"labels": {"test": "argo"}}}`)
	rollout := made(&v1alpha1.FleetRollout{ObjectMeta: e2e.Named("", "argo"), Spec: v1alpha1.FleetRolloutSpec{
		Version: project.DefaultKubernetesVersion, Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"test": "argo"}},
	}})
	becomes("Healthy", rollout)
	e2e.Must(t, e2e.Management.Delete(t.Context(), rollout))

	for _, step := range []struct{ patch, want string }{
		{`{"spec": {"endpoint": {"host": "not a host"}}}`, "Degraded"},
		{`{"spec": {"endpoint": {"host": null}}}`, "Healthy"},
		{`{"metadata": {"annotations": {"berth.dev/paused": "true"}}}`, "Suspended"},
		{`{"metadata": {"annotations": null}}`, "Healthy"},
		{`{"spec": {"hibernated": true}}`, "Suspended"},
	} {
		e2e.Patch(t, tenant.DeepCopy(), "%s", step.patch)
		becomes(step.want, tenant.DeepCopy())
	}
}
