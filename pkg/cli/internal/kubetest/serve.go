package kubetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/version"
)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	held := s.answer(w, r)
	s.mutex.Unlock()
	if held {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

// answer reports whether the response is a watch that stays open.
func (s *Server) answer(w http.ResponseWriter, r *http.Request) bool {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case s.WithoutBerth && strings.HasPrefix(r.URL.Path, "/apis/berth.dev/"):
		http.NotFound(w, r)
	case r.URL.Path == "/version":
		reply(w, version.Info{GitVersion: s.Version}, nil)
	case r.URL.Path == "/apis/berth.dev/v1alpha1":
		reply(w, metav1.APIResourceList{APIResources: []metav1.APIResource{{Kind: "TenantCluster"}, {Kind: "DataStore"}, {Kind: "TenantBackup"},
			{Kind: "TenantRestore"}, {Kind: "Host"}, {Kind: "NodePool"}, {Kind: "FleetRollout"}, {Kind: "TenantPolicy"}, {Kind: "DeletedTenant"},
			{Kind: "TenantTemplate"}, {Kind: "TenantPool"}, {Kind: "TenantClaim"}, {Kind: "TenantAccess"}}}, nil)
	default:
		req := parse(r)
		s.Requests = append(s.Requests, req.verb+" "+req.resource)
		if err := s.Refuse[req.verb+" "+req.resource]; err != nil {
			reply(w, nil, err)
			return false
		}
		if step := s.Before[req.verb+" "+req.resource]; step != nil {
			delete(s.Before, req.verb+" "+req.resource)
			step(s)
		}
		if req.verb == "watch" {
			return s.watch(w, req)
		}
		if pod, isLog := strings.CutSuffix(req.name, "/log"); isLog {
			s.podLog(w, pod, req)
			return false
		}
		body, err := s.handle(req)
		reply(w, body, err)
	}
	return false
}

func (s *Server) handle(r request) (any, error) {
	switch r.verb {
	case "list":
		return s.list(r), nil
	case "create":
		if r.resource == "selfsubjectrulesreviews" {
			return authorizationv1.SelfSubjectRulesReview{Status: authorizationv1.SubjectRulesReviewStatus{ResourceRules: s.Rules}}, nil
		}
		return s.create(r)
	}
	object := s.objects[key(r.resource, r.namespace, r.name)]
	switch {
	case object == nil:
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: r.resource}, r.name)
	case r.verb == "patch":
		return s.patch(r, object)
	case r.verb == "delete":
		return s.terminate(r, object)
	}
	return object, nil
}

func (s *Server) podLog(w http.ResponseWriter, pod string, r request) {
	if text, err := s.Log(pod, r.URL.Query()); err != nil {
		reply(w, nil, err)
	} else {
		fmt.Fprint(w, text)
	}
}

func (s *Server) list(r request) any {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(r.apiVersion)
	list.SetKind(listKinds[r.resource])
	list.SetResourceVersion(strconv.Itoa(len(s.log)))
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		if r.selects(s.objects[name]) {
			list.Items = append(list.Items, *s.objects[name])
		}
	}
	return list
}

func (s *Server) watch(w http.ResponseWriter, r request) bool {
	from, err := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	if err != nil {
		s.t.Errorf("watch %s does not start at a list's version", r.URL)
	}
	for s.dropped = false; !s.dropped; {
		for ; from < len(s.log); from++ {
			if r.selects(s.log[from].Object) {
				reply(w, s.log[from], nil)
			}
		}
		if len(s.Script) == 0 {
			return true
		}
		step := s.Script[0]
		s.Script = s.Script[1:]
		step(s)
	}
	return false
}

func (s *Server) create(r request) (any, error) {
	object := &unstructured.Unstructured{}
	if err := json.NewDecoder(r.Body).Decode(object); err != nil {
		return nil, err
	}
	name := key(r.resource, r.namespace, object.GetName())
	switch {
	case r.namespace != "" && s.objects[key("namespaces", "", r.namespace)] == nil:
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, r.namespace)
	case s.objects[name] != nil:
		return nil, apierrors.NewAlreadyExists(schema.GroupResource{Resource: r.resource}, object.GetName())
	}
	object.SetGeneration(1)
	object.Object["status"] = map[string]any{"observedGeneration": -1}
	s.Put(object)
	return s.objects[name], nil
}

// patch applies a merge patch, which fails if it names a version or a UID that is not the object's.
func (s *Server) patch(r request, object *unstructured.Unstructured) (any, error) {
	var patch map[string]any
	if err := json.NewDecoder(r.Body).Decode(&patch); err != nil {
		return nil, err
	}
	if version, ok, _ := unstructured.NestedString(patch, "metadata", "resourceVersion"); ok && version != object.GetResourceVersion() {
		return nil, apierrors.NewConflict(schema.GroupResource{Resource: r.resource}, r.name, errors.New("the object has been modified"))
	}
	if uid, ok, _ := unstructured.NestedString(patch, "metadata", "uid"); ok && uid != string(object.GetUID()) {
		immutable := field.Invalid(field.NewPath("metadata", "uid"), uid, "field is immutable")
		return nil, apierrors.NewInvalid(object.GroupVersionKind().GroupKind(), r.name, field.ErrorList{immutable})
	}
	merge(object.Object, patch)
	if patch["spec"] != nil {
		object.SetGeneration(object.GetGeneration() + 1)
	}
	s.Put(object)
	return object, nil
}

func merge(into, patch map[string]any) {
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(into, name)
		case map[string]any:
			if _, ok := into[name].(map[string]any); !ok {
				into[name] = map[string]any{}
			}
			merge(into[name].(map[string]any), value)
		default:
			into[name] = value
		}
	}
}

// terminate deletes an object that a finalizer holds.
func (s *Server) terminate(r request, object *unstructured.Unstructured) (any, error) {
	var options metav1.DeleteOptions
	if err := json.NewDecoder(r.Body).Decode(&options); err != nil {
		return nil, err
	}
	if p := options.Preconditions; p != nil && p.UID != nil && *p.UID != object.GetUID() {
		return nil, apierrors.NewConflict(schema.GroupResource{Resource: r.resource}, r.name, errors.New("the UID differs"))
	}
	object.SetDeletionTimestamp(new(metav1.Now()))
	s.Put(object)
	return object, nil
}

// reply ignores a failed write, which only means that the command has gone.
func reply(w http.ResponseWriter, body any, err error) {
	if err != nil {
		failure, ok := errors.AsType[*apierrors.StatusError](err)
		if !ok {
			failure = apierrors.NewInternalError(err)
		}
		status := failure.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		body = status
	}
	_ = json.NewEncoder(w).Encode(body)
}
