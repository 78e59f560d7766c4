//go:build apiserver

package tenantapi

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// oneOfEachKind has every kind of Berth's own sets.
func oneOfEachKind(name string) (objects []Object) {
	const (
		rbac      = "rbac.authorization.k8s.io"
		admission = "admissionregistration.k8s.io/v1"
		pods      = "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}"
		roleRef   = "roleRef: {apiGroup: " + rbac + ", kind: ClusterRole, name: view}"
	)
	for _, kind := range [][3]string{
		{"v1", "ConfigMap"}, {"v1", "Secret"}, {"v1", "ServiceAccount"}, {"v1", "Service", "spec: {ports: [{port: 80}]}"}, {"v1", "Endpoints"},
		{"discovery.k8s.io/v1", "EndpointSlice", "addressType: IPv4"}, {"apps/v1", "Deployment", pods}, {"apps/v1", "DaemonSet", pods},
		{rbac + "/v1", "Role"}, {rbac + "/v1", "ClusterRole"}, {rbac + "/v1", "RoleBinding", roleRef}, {rbac + "/v1", "ClusterRoleBinding", roleRef},
		{admission, "ValidatingAdmissionPolicy", `spec: {validations: [{expression: "true"}],
			matchConstraints: {resourceRules: [{apiGroups: [none], apiVersions: [v1], resources: [none], operations: [CREATE]}]}}`},
		{admission, "ValidatingAdmissionPolicyBinding", "spec: {policyName: none, validationActions: [Warn]}"},
	} {
		objects = append(objects, fromYAML("{apiVersion: %s, kind: %s, metadata: {namespace: default, name: %s}, %s}", kind[0], kind[1], name, kind[2]))
	}
	return objects
}

// plainStore follows the test's etcd, which has no TLS.
type plainStore struct{ *clientv3.Client }

func (s plainStore) Follow(ctx context.Context, prefix string, changed func(string)) error {
	for response := range s.Watch(ctx, prefix+"/", clientv3.WithPrefix(), clientv3.WithCreatedNotify()) {
		if response.Created {
			changed("")
		}
		for _, event := range response.Events {
			changed(strings.TrimPrefix(string(event.Kv.Key), prefix+"/"))
		}
	}
	return errors.New("the watch has ended")
}

func TestAPIBuiltinSetIsRepairedFromTheStore(t *testing.T) {
	r := newRig(t)
	store := must(clientv3.NewFromURL(storeURL))
	defer func() { succeed(t, store.Close()) }()
	r.sessions.Follow(blue, Data{Store: plainStore{store}, Prefix: "/id/1"})
	set := Set{Name: r.name, Builtin: true, Objects: oneOfEachKind(r.name)}
	r.converge(set)
	r.settle()
	// Backwards, since a Service takes its Endpoints with it.
	for _, object := range slices.Backward(set.Objects) {
		succeed(t, admin.Delete(t.Context(), object.DeepCopy()))
	}
	eventually(t, func() error {
		if i := slices.IndexFunc(set.Objects, func(o Object) bool { return r.live(o).GetName() == "" }); i >= 0 {
			return errors.New(set.Objects[i].String() + " is missing")
		}
		return nil
	})
	expect(t, false, slices.ContainsFunc(r.settle(), func(request string) bool { return strings.HasSuffix(request, "/configmaps") }))
}

func TestAPIBuiltinSetIsReadAgainAfterAGap(t *testing.T) {
	r := newRig(t)
	object := r.configMap("a")
	r.converge(Set{Name: r.name, Builtin: true, Objects: []Object{object}})
	settled := r.settle()
	r.edit(object, `{"data":{"key":"edited"}}`)
	r.sessions.session(blue).stored("secrets/default/" + object.GetName())
	expect(t, settled, r.settle())

	r.sessions.session(blue).stored("")
	eventually(t, func() error { return differs(object.Object["data"], r.live(object).Object["data"]) })
}
