package host

import (
	"testing"
	"time"

	"filippo.io/age"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// life returns the calls of an enrolment, a new credential and a deletion, of which the one numbered failing fails. The agent is simulated.
func life(t *testing.T, failing int, lost bool) []string {
	w := ft.NewWorld(t)
	host := w.Free("a1")
	host.Status = v1alpha1.HostStatus{}
	w.Start()
	w.Failing, w.Lost = failing, lost
	runner, err := newRunner(Config{Objects: w.Objects, Mirror: agentprotocol.DefaultMirror}, &events.FakeRecorder{}, func() time.Time { return w.Now })
	w.Must(err)
	converge := func() {
		for range 3 {
			_, err = runner.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(host)})
		}
		w.Must(err)
	}
	lease := func(name string) *coordinationv1.Lease {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: ft.Namespace, Name: name}}
		testenv.Equal(t, "Lease "+name+" exists", true, w.Find(lease))
		return lease
	}
	say := func(name, annotation, text string) {
		l := lease(name)
		l.Annotations[annotation], l.Spec.RenewTime = text, new(metav1.NewMicroTime(w.Now))
		w.Must(w.Direct.Update(t.Context(), l))
		converge()
	}
	made := func() (count int) {
		for _, list := range []client.ObjectList{&corev1.ServiceAccountList{}, &rbacv1.RoleList{}, &rbacv1.RoleBindingList{}, &coordinationv1.LeaseList{}} {
			w.Must(w.Direct.List(t.Context(), list))
			count += meta.LenList(list)
		}
		return count
	}

	converge()
	key, err := age.GenerateX25519Identity()
	w.Must(err)
	id := hostkey.ID(host)
	say(agentprotocol.Enrolment(id), agentprotocol.KeyAnnotation, key.Recipient().String())
	testenv.Equal(t, "answered", true, lease(agentprotocol.Enrolment(id)).Annotations[agentprotocol.CredentialAnnotation] != "")
	say(agentprotocol.Name(id), agentprotocol.ReportAnnotation, "{}")
	testenv.Equal(t, "once enrolled", []any{v1alpha1.HostAvailable, 4}, []any{w.Stored()[0].Status.Phase, made()})

	w.Find(host)
	host.Status.Credential.Exposed = true
	w.Must(w.Direct.Status().Update(t.Context(), host))
	const capable = `{"machine": {"replacesCredential": true}}`
	say(agentprotocol.Name(id), agentprotocol.ReportAnnotation, capable)
	next := lease(agentprotocol.Account(id, 1))
	next.Annotations[agentprotocol.KeyAnnotation] = key.Recipient().String()
	w.Must(w.Direct.Update(t.Context(), next))
	converge()
	testenv.Equal(t, "answered again", true, lease(next.Name).Annotations[agentprotocol.CredentialAnnotation] != "")
	say(next.Name, agentprotocol.ReportAnnotation, capable)
	testenv.Equal(t, "once replaced", []any{v1alpha1.HostCredential{Generation: 1}, 4}, []any{w.Stored()[0].Status.Credential, made()})

	w.Must(w.Direct.Delete(t.Context(), host))
	converge()
	testenv.Equal(t, "Hosts and objects left", []int{0, 0}, []int{len(w.Stored()), made()})
	testenv.Equal(t, "the failing call was made", true, len(w.Calls) >= failing)
	return w.Calls
}

func TestEachCallOfALifeFails(t *testing.T) {
	for i, call := range life(t, 0, false) {
		t.Run(call, func(t *testing.T) { life(t, i+1, false) })
		t.Run(call+" loses its answer", func(t *testing.T) { life(t, i+1, true) })
	}
}
