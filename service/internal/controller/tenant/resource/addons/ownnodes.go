package addons

import (
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/grant"
)

// ownNodes is what nodes that are pods or microVMs need inside the tenant. Each reads the others' addresses, and makes the volumes
// of its own disk, with its kubelet's credential. The rights are given by name, so that no other node has them.
func ownNodes(cc *controllercontext.Context) []runtime.Object {
	if !cc.RunsNodes() {
		return nil
	}
	const name = "berth:own-nodes"
	var nodes []rbacv1.Subject
	for _, node := range cc.OwnNodes() {
		nodes = append(nodes, grant.User("system:node:"+node))
	}
	follow := []string{"list", "watch"}
	objects := []runtime.Object{grant.Bind(name, name, nodes...), &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"nodes", "persistentvolumeclaims", "persistentvolumes"}, Verbs: follow},
		{APIGroups: []string{storagev1.GroupName}, Resources: []string{"storageclasses"}, Verbs: follow},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumes"}, Verbs: []string{"create", "delete"}},
	}}}
	if !cc.Spec.Addons.Storage.On() {
		return objects
	}
	return append(objects, &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: "berth-local", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
		Provisioner:       nodeprotocol.Provisioner,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	})
}
