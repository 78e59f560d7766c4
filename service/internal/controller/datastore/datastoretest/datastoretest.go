// Package datastoretest has the objects for tests of the DataStore controller's resources.
package datastoretest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

// The store under test, and Berth's namespace.
const (
	Name      = "main"
	Namespace = "berth"
)

// Now is the time of each pass.
var Now = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

// Pass begins a pass over a managed store with that many members, or over an external store for 0.
func Pass(members int32) *controllercontext.Context {
	store := &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: Name, Generation: 1, CreationTimestamp: metav1.NewTime(Now)}}
	if members == 0 {
		store.Spec.Etcd.External = &v1alpha1.ExternalEtcd{Endpoints: []string{"etcd.example.com"}, CredentialsSecretName: "external"}
	} else {
		store.Spec.Etcd.Managed = &v1alpha1.ManagedEtcd{Replicas: members, Size: new(resource.MustParse("1Gi"))}
	}
	return controllercontext.New(chain.NewPass(nil, store, Now))
}

// Members returns status entries in these states.
func Members(states ...v1alpha1.MemberState) (members []v1alpha1.StoreMember) {
	for i, state := range states {
		members = append(members, v1alpha1.StoreMember{Name: storekey.Member(Name, i), State: state})
	}
	return members
}

// URL reaches one member.
func URL(ordinal, port int) string {
	return storekey.MemberURL(Name, Namespace, storekey.Member(Name, ordinal), port)
}

// Owned returns the metadata of one of the store's objects. STORE in name stands for its StatefulSet's name.
func Owned(name string) metav1.ObjectMeta {
	metadata := Foreign(name)
	metadata.Labels = storekey.Owner(Name).Labels(storekey.Selector(Name))
	return metadata
}

// Foreign is like [Owned], for an object that Berth did not make.
func Foreign(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: Namespace, Name: strings.ReplaceAll(name, "STORE", storekey.Name(Name))}
}

// Short puts STORE for the StatefulSet's name.
func Short(text string) string { return strings.ReplaceAll(text, storekey.Name(Name), "STORE") }

// Effects are what one call of a resource did.
type Effects struct {
	// Writes are as "create Secret STORE-ca".
	Writes []string
	// Reported and Returned are errors, as "class Reason: message".
	Reported []string
	Returned string
}

// Cluster lists requests as "create Secret STORE-ca".
type Cluster struct{ *testenv.Cluster }

// ErrRefused is for requests that a test refuses.
var ErrRefused = errors.New("simulated refusal")

// NewCluster returns a cluster that holds copies of objects.
func NewCluster(t *testing.T, objects ...client.Object) *Cluster {
	c := testenv.NewCluster(t, objects...)
	c.Describe = func(r testenv.Request) string { return Short(r.Verb + " " + r.Kind + " " + r.Name) }
	return &Cluster{c}
}

// Run calls one method of a resource.
func (c *Cluster) Run(t *testing.T, ensure func(context.Context, *controllercontext.Context) error, cc *controllercontext.Context) Effects {
	c.Calls = nil
	var effects Effects
	if err := ensure(log.IntoContext(t.Context(), logr.Discard()), cc); err != nil {
		effects.Returned = describe(chain.Classify(err))
	}
	for _, err := range cc.Outcome().Errors {
		effects.Reported = append(effects.Reported, describe(err))
	}
	effects.Writes = c.Writes()
	return effects
}

func describe(err *chain.Error) string {
	return Short(fmt.Sprintf("%s %s: %s", err.Class, err.Reason, err))
}
