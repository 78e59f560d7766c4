package move

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

type script = []kubetest.Step

func in(store string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) { kubetest.Ready(t); t.Status.DataStore.Name = store }
}

func naming(store string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) { t.Spec.DataStore.Name = store }
}

func newServer(t *testing.T, named string, steps script) *kubetest.Server {
	server := kubetest.NewServer(t, kubetest.Tenant(in("first"), naming(named)))
	for _, name := range []string{"first", "second"} {
		server.Put(kubetest.Object("berth.dev/v1alpha1", "DataStore", "name: "+name, "status: {tenants: 1}"))
	}
	server.Put(kubetest.Object("berth.dev/v1alpha1", "DataStore", "name: closed", "spec: {unschedulable: true}"))
	server.Script = steps
	return server
}

func TestMove(t *testing.T) {
	const (
		moving = "Moving tenant \"demo\" in namespace \"team\" to DataStore second.\n"
		moved  = "Tenant \"demo\" is in DataStore second.\n"
	)
	copying := kubetest.Edit(in("first"), kubetest.Reason(v1alpha1.ConditionMoving, metav1.ConditionTrue, v1alpha1.ReasonMoving, "Copying."))
	done := kubetest.Edit(in("second"), kubetest.Reason(v1alpha1.ConditionMoving, metav1.ConditionFalse, v1alpha1.ReasonMoved, "Done."))
	refused := kubetest.Edit(in("first"), kubetest.Reason(v1alpha1.ConditionStalled, metav1.ConditionTrue, v1alpha1.ReasonValidationFailed, "No room."))
	for _, tc := range []struct {
		name, args string
		script     script
		want       kubetest.Result
		named      string
	}{
		{"it moves", "--data-store second", script{copying, done}, kubetest.Result{Progress: moving + "  Copying.\n" + moved}, "second"},
		{"as create spells it", "--datastore second", script{done}, kubetest.Result{Progress: moving + moved}, "second"},
		{"no such store", "--data-store typo", nil, kubetest.Result{Err: `there is no DataStore "typo"; list them with: kubectl get datastores`}, ""},
		{"a closed store", "--data-store closed", nil,
			kubetest.Result{Err: "DataStore closed takes no tenant while its spec.unschedulable is true; unset that, or name another store"}, ""},
		{"it is refused", "--data-store second", script{refused}, kubetest.Result{Progress: moving, Err: "tenant \"demo\" cannot move: No room.\n" +
			"It stays in DataStore first. Take the request back with: berth move demo -n team --data-store first"}, "second"},
		{"someone takes it back", "--data-store second", script{kubetest.Edit(naming("first"))},
			kubetest.Result{Progress: moving, Err: `tenant "demo" will not move: something else set spec.dataStore.name to "first"`}, "first"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := newServer(t, "", tc.script)
			got := server.Run(New, strings.Fields("demo "+tc.args)...)
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.named, server.Tenant().Spec.DataStore.Name); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDrain(t *testing.T) {
	type result struct {
		Named          string
		Drains, Failed bool
	}
	for _, tc := range []struct {
		name, named, args string
		want              result
	}{
		{"the operator chooses", "", "first", result{"", true, false}},
		{"a tenant that names the store is let go", "first", "first", result{"", true, false}},
		{"all go to one store", "", "first --data-store second", result{"second", true, false}},
		{"a tenant on its way elsewhere is left alone", "third", "first --data-store second", result{"third", true, false}},
		{"a mistaken target changes nothing", "first", "first --data-store typo", result{"first", false, true}},
		{"the store itself is no target", "first", "first --data-store first", result{"first", false, true}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := newServer(t, tc.named, nil)
			got := result{Failed: server.Run(NewDrain, strings.Fields(tc.args+" --wait=false")...).Err != "", Named: server.Tenant().Spec.DataStore.Name}
			for _, store := range server.Objects("datastores") {
				drains, _, _ := unstructured.NestedBool(store.Object, "spec", "drain")
				got.Drains = got.Drains || drains
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDrainBeatsATemplateThatNamesTheStore(t *testing.T) {
	server := newServer(t, "", nil)
	kubetest.Edit(kubetest.Inherits(`{"dataStore":{"name":"first"}}`))(server)
	got := server.Run(NewDrain, "first", "--wait=false")
	name, set, _ := unstructured.NestedString(server.Objects("tenantclusters")[0].Object, "spec", "dataStore", "name")
	if diff := cmp.Diff([]any{"", "", true}, []any{got.Err, name, set}); diff != "" {
		t.Error(diff)
	}
}
