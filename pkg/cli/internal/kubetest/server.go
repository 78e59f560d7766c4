// Package kubetest runs commands against a small API server on the loopback interface, so that
// tests cover the real client, its errors and its watches.
package kubetest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strconv"
	"sync"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Step is one thing that happens in the cluster while a command watches.
type Step func(*Server)

// Server is the API server. Set its fields before a command runs.
type Server struct {
	// URL is the server's address.
	URL string
	// Version is the Kubernetes version that it reports.
	Version string
	// WithoutBerth makes it serve none of Berth's kinds.
	WithoutBerth bool
	// Refuse maps a request, such as "list events", to the error that answers it.
	Refuse map[string]error
	// Before maps a request to a step that happens just before the first such request is handled.
	Before map[string]Step
	// Script is played in order whenever a watch is open, so no test depends on timing.
	Script []Step
	// Rules are the user's rights, as a SelfSubjectRulesReview gives them. They refuse nothing.
	Rules []authorizationv1.ResourceRule
	// Log, if set, gives a pod's log for the parameters of a request.
	Log func(pod string, query url.Values) (string, error)
	// Requests lists those that have come, such as "list events".
	Requests []string

	t       *testing.T
	http    *httptest.Server
	mutex   sync.Mutex
	objects map[string]*unstructured.Unstructured
	log     []event
	dropped bool
}

type event struct {
	Type   watch.EventType            `json:"type"`
	Object *unstructured.Unstructured `json:"object"`
}

// NewServer starts a server that has the namespace "team" and the objects, whose kinds must be set.
func NewServer(t *testing.T, objects ...client.Object) *Server {
	t.Helper()
	s := &Server{Version: "v1.34.3", Refuse: map[string]error{}, t: t, objects: map[string]*unstructured.Unstructured{}}
	s.Put(Object("v1", "Namespace", "name: "+Namespace, ""))
	for _, object := range objects {
		s.Put(object)
	}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	t.Cleanup(s.http.Close)
	return s
}

// Put stores an object. Call it from a Step, or while no command runs.
func (s *Server) Put(object client.Object) {
	stored := &unstructured.Unstructured{}
	s.convert(object, stored)
	if stored.GetUID() == "" {
		stored.SetUID(types.UID("uid-" + stored.GetName()))
	}
	s.objects[key(resourceOf(stored), stored.GetNamespace(), stored.GetName())] = stored
	s.record(watch.Modified, stored)
}

// Tenant returns the tenant "demo", or nil. Call it from a Step, or while no command runs.
func (s *Server) Tenant() *v1alpha1.TenantCluster {
	stored := s.objects[key("tenantclusters", Namespace, Name)]
	if stored == nil {
		return nil
	}
	tenant := &v1alpha1.TenantCluster{}
	s.convert(stored, tenant)
	return tenant
}

// Objects returns those of a resource, such as "tenantbackups", by name. Call it from a Step, or while no command runs.
func (s *Server) Objects(resource string) []*unstructured.Unstructured {
	var found []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		if resourceOf(s.objects[name]) == resource {
			found = append(found, s.objects[name].DeepCopy())
		}
	}
	return found
}

// Status is a step that gives every object of a resource a status, written in YAML's flow style.
func Status(resource, status string) Step {
	return func(s *Server) {
		for _, object := range s.Objects(resource) {
			object.Object["status"] = Object("v1", "Status", "", "status: {"+status+"}").Object["status"]
			s.Put(object)
		}
	}
}

// RemoveAll is a step that removes every object of a resource.
func RemoveAll(resource string) Step {
	return func(s *Server) {
		for _, object := range s.Objects(resource) {
			s.record(watch.Deleted, object)
			delete(s.objects, key(resource, object.GetNamespace(), object.GetName()))
		}
	}
}

// Edit is a step that changes the tenant "demo".
func Edit(edits ...func(*v1alpha1.TenantCluster)) Step {
	return func(s *Server) {
		tenant := s.Tenant()
		for _, edit := range edits {
			edit(tenant)
		}
		s.Put(tenant)
	}
}

// Remove is a step that removes the tenant "demo".
func Remove(s *Server) {
	name := key("tenantclusters", Namespace, Name)
	s.record(watch.Deleted, s.objects[name].DeepCopy())
	delete(s.objects, name)
}

// Drop is a step that ends the watch. The given steps then happen unobserved.
func Drop(meanwhile ...Step) Step {
	return func(s *Server) {
		s.dropped = true
		for _, step := range meanwhile {
			step(s)
		}
	}
}

// Stop makes the server's address refuse connections.
func (s *Server) Stop() { s.http.Close() }

func (s *Server) record(kind watch.EventType, object *unstructured.Unstructured) {
	object.SetResourceVersion(strconv.Itoa(len(s.log) + 1))
	s.log = append(s.log, event{Type: kind, Object: object.DeepCopy()})
}

func (s *Server) convert(from, to runtime.Object) {
	data, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(data, to)
	}
	if err != nil {
		s.t.Errorf("converting %T to %T: %v", from, to, err)
	}
}

func resourceOf(object *unstructured.Unstructured) string {
	plural, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return plural.Resource
}

func key(resource, namespace, name string) string { return path.Join(resource, namespace, name) }

// Living names the objects of a resource that nobody has deleted. Call it from a Step, or while no command runs.
func (s *Server) Living(resource string) (names []string) {
	for _, object := range s.Objects(resource) {
		if object.GetDeletionTimestamp() == nil {
			names = append(names, object.GetName())
		}
	}
	return names
}
