package owned

import (
	"context"
	"errors"
	"strconv"
	"testing"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/chain"
)

type (
	texts   = map[string]string
	service = corev1.Service
)

var owner = Owner{
	Label: "example.com/id", ID: "one", Reference: &metav1.OwnerReference{APIVersion: "v1", Kind: "Owner", Name: "o", UID: "1", Controller: new(true)},
}

func desired() *service {
	return &service{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "api", Annotations: texts{"ours": "1"}},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 1}}, Selector: texts{"a": "b"}},
	}
}

func simulate(t *testing.T, objects ...client.Object) (context.Context, Objects) {
	c := fake.NewClientBuilder().WithObjects(objects...).Build()
	return log.IntoContext(t.Context(), logr.Discard()), Objects{Client: c, Live: c}
}

// mark returns an object as Apply creates it.
func mark[T client.Object](owner Owner, desired T) (created T) {
	c := fake.NewClientBuilder().Build()
	_ = Apply(log.IntoContext(context.Background(), logr.Discard()), Objects{Client: c, Live: c}, owner, desired, func(next, _ T) {
		created = next.DeepCopyObject().(T)
	})
	return created
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestApply(t *testing.T) {
	decorate := func(s *service) {
		s.Labels["theirs"], s.Annotations["theirs"], s.Finalizers = "1", "1", []string{"example.com/theirs"}
		s.OwnerReferences = append(s.OwnerReferences, metav1.OwnerReference{APIVersion: "v1", Kind: "Other", Name: "x", UID: "2"})
	}
	fillIn := func(s *service) { s.Spec.SessionAffinity = corev1.ServiceAffinityNone }
	unmark := func(s *service) { s.Labels, s.OwnerReferences = nil, nil }

	for name, c := range map[string]struct {
		// edit changes the live object, and respec the desired one. What kept does must survive.
		edit, respec, kept func(*service)
		written            bool
		reason             string
	}{
		"nothing differs":              {},
		"a default is no drift":        {edit: fillIn, kept: fillIn},
		"others' metadata is no drift": {edit: decorate, kept: decorate},
		"an edit is undone":            {edit: func(s *service) { s.Spec.Ports[0].Port = 2 }, written: true},
		"an added list entry is undone": {
			edit: func(s *service) { s.Spec.Ports = append(s.Spec.Ports, corev1.ServicePort{Port: 2}) }, written: true,
		},
		"lost labels come back":                           {edit: func(s *service) { s.Labels = nil }, written: true},
		"a lost reference comes back":                     {edit: func(s *service) { s.OwnerReferences = nil }, written: true},
		"a field that is no longer wanted goes":           {respec: func(s *service) { s.Spec.Selector = nil }, written: true},
		"our annotation goes, and others' metadata stays": {edit: decorate, kept: decorate, respec: func(s *service) { s.Annotations = nil }, written: true},
		"an object without either mark is not ours":       {edit: unmark, kept: unmark, reason: "NameTaken"},
	} {
		t.Run(name, func(t *testing.T) {
			change := func(s *service, edit func(*service)) *service {
				if edit != nil {
					edit(s)
				}
				return s
			}
			ctx, objects := simulate(t, change(mark(owner, desired()), c.edit))
			read := func() *service {
				live := empty(desired())
				_, err := objects.Find(ctx, live)
				must(t, err)
				return live
			}
			before := read()
			var reason string
			if err := Apply(ctx, objects, owner, change(desired(), c.respec)); err != nil {
				reason = chain.Classify(err).Reason
			}
			after := read()
			if written := after.ResourceVersion != before.ResourceVersion; written != c.written || reason != c.reason {
				t.Errorf("written: %t, reason: %q", written, reason)
			}
			want := change(mark(owner, change(desired(), c.respec)), c.kept)
			want.TypeMeta, want.ResourceVersion = after.TypeMeta, after.ResourceVersion
			if diff := cmp.Diff(want, after); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestCondensedSecretDriftsWithItsData(t *testing.T) {
	secret := func(value string) *corev1.Secret {
		return &corev1.Secret{Data: map[string][]byte{"key": []byte(value)}}
	}
	for i, value := range []string{"wanted", "edited", "wanted"} {
		live := mark(owner, secret("wanted"))
		live.Data, live.UID, live.ResourceVersion = secret(value).Data, "uid", strconv.Itoa(i)
		Condense(live)
		Condense(live) // A cache may trim an object twice.
		if got, err := (managed[*corev1.Secret]{}).Drifted(mark(owner, secret("wanted")), live); err != nil || got != (value == "edited") {
			t.Errorf("%s: drifted is %t, with error %v", value, got, err)
		}
	}
}

func TestFindAsksPastTheCacheBeforeItSaysNo(t *testing.T) {
	ctx, objects := simulate(t, desired())
	objects.Client = fake.NewClientBuilder().Build()
	for name, want := range map[string]bool{"api": true, "absent": false} {
		if found, err := objects.Find(ctx, &service{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name}}); found != want || err != nil {
			t.Errorf("%s: got %t, %v", name, found, err)
		}
	}
}

func TestDeleteTakesOnlyTheOwners(t *testing.T) {
	for name, c := range map[string]struct {
		live  *service
		by    Owner
		stays bool
	}{
		"ours":                   {mark(owner, desired()), owner, false},
		"another owner's":        {mark(Owner{Label: owner.Label, ID: "two"}, desired()), owner, true},
		"no ID matches no label": {desired(), Owner{Label: owner.Label}, true},
	} {
		ctx, objects := simulate(t, c.live)
		must(t, objects.Delete(ctx, c.by, empty(c.live), empty(c.live)))
		if found, err := objects.Find(ctx, empty(c.live)); found != c.stays || err != nil {
			t.Errorf("%s: found %t, %v", name, found, err)
		}
	}
}

func TestForeignEdit(t *testing.T) {
	for _, c := range []struct {
		manager, fields string
		want            bool
	}{
		{"kubectl", `{"f:spec":{}}`, true},
		{"kubectl", `{"f:data":{}}`, true},
		{"kubectl", `{"f:metadata":{},"f:status":{}}`, false},
		{Manager, `{"f:spec":{}}`, false},
	} {
		if got := ForeignEdit(metav1.ManagedFieldsEntry{Manager: c.manager, FieldsV1: metav1.NewFieldsV1(c.fields)}); got != c.want {
			t.Errorf("%s %s: got %t", c.manager, c.fields, got)
		}
	}
}

func TestRefusedWritesGetAClass(t *testing.T) {
	terminating := apierrors.NewForbidden(schema.GroupResource{}, "api", errors.New("terminating"))
	terminating.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}
	for want, err := range map[chain.Class]error{
		chain.ClassWaiting:   terminating,
		chain.ClassInvalid:   apierrors.NewInvalid(schema.GroupKind{}, "api", nil),
		chain.ClassTransient: apierrors.NewForbidden(schema.GroupResource{}, "api", errors.New("quota")),
	} {
		if got := chain.Classify(written(t.Context(), "create", desired(), err)).Class; got != want {
			t.Errorf("%v: got %s, want %s", err, got, want)
		}
	}
	if err := written(t.Context(), "update", desired(), apierrors.NewConflict(schema.GroupResource{}, "api", nil)); !apierrors.IsConflict(err) {
		t.Errorf("a conflict is hidden from the runner: %v", err)
	}
}

func TestLabelThatIsTakenBackGoes(t *testing.T) {
	labelled := desired()
	labelled.Labels = texts{"team": "blue"}
	live := mark(owner, labelled)
	live.Labels["theirs"] = "stays"
	ctx, objects := simulate(t, live)
	must(t, Apply(ctx, objects, owner, desired()))
	after := &service{}
	must(t, objects.Client.Get(ctx, client.ObjectKeyFromObject(live), after))
	if diff := cmp.Diff(owner.Labels(texts{"theirs": "stays"}), after.Labels); diff != "" {
		t.Error(diff)
	}
}
