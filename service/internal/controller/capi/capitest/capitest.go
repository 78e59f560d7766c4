// Package capitest adds Cluster API's objects to a simulated world.
package capitest

import (
	"context"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/cloudconfig"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
	"berth.dev/berth/pkg/chain"
	planecontext "berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	machinecontext "berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// CloudConfig is the least bootstrap data that an agent runs.
const CloudConfig = "#cloud-config\nwrite_files: [{path: " + cloudconfig.JoinConfigPath + "}]\n"

// World has the Cluster blue, with a control plane that owns the tenant, and one Machine. An object that is set to nil is left out.
type World struct {
	*ft.World
	Cluster        *clusterv1.Cluster
	Plane          *controlplanev1.BerthControlPlane
	Infrastructure *infrav1.BerthCluster
	Machine        *clusterv1.Machine
	BerthMachine   *infrav1.BerthMachine
	Data           *corev1.Secret
	// Record is stored in the namespace "berth".
	Record *tenantrecord.Record
}

// Named is the metadata of one of the Cluster's objects, owned by one of Cluster API's.
func Named(name, ownerKind, owner string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: ft.Namespace, Name: name, UID: types.UID("uid-" + name), Generation: 1, Labels: map[string]string{clusterv1.ClusterNameLabel: "blue"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: clusterv1.GroupVersion.String(), Kind: ownerKind, Name: owner}},
	}
}

// NewWorld fills in a world. Change it, and then call Start.
func NewWorld(base *ft.World) *World {
	w := &World{
		World:          base,
		Cluster:        &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: ft.Namespace, Name: "blue"}},
		Plane:          &controlplanev1.BerthControlPlane{ObjectMeta: Named("plane", "Cluster", "blue")},
		Infrastructure: &infrav1.BerthCluster{ObjectMeta: Named("hosts", "Cluster", "blue")},
		Machine:        &clusterv1.Machine{ObjectMeta: Named("worker", "MachineSet", "set")},
		BerthMachine:   &infrav1.BerthMachine{ObjectMeta: Named("metal", "Machine", "worker")},
		Data:           &corev1.Secret{ObjectMeta: Named("data", "Machine", "worker"), Data: map[string][]byte{"value": []byte(CloudConfig)}},
		Record: &tenantrecord.Record{
			Description: tenantrecord.Description{Namespace: ft.Namespace, Name: "blue", ID: "id"}, Keys: pki.Bundle{
				"ca.crt": []byte("signer;"), "ca.key": []byte("key"),
			},
		},
	}
	w.Cluster.Spec.InfrastructureRef = clusterv1.ContractVersionedObjectReference{Kind: "BerthCluster", Name: "hosts"}
	w.Cluster.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{Kind: "BerthControlPlane", Name: "plane"}
	w.Plane.Spec.Version = ft.Version
	w.Machine.Spec = clusterv1.MachineSpec{ClusterName: "blue", Version: ft.Version, Bootstrap: clusterv1.Bootstrap{DataSecretName: new("data")}}
	w.Tenant.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(w.Plane, controlplanev1.GroupVersion.WithKind("BerthControlPlane"))}
	w.Tenant.Status.ObservedGeneration, w.Tenant.Status.KubeconfigSecretName = 1, "own"
	return w
}

// Claimed adds a host that the BerthMachine claimed a minute ago.
func (w *World) Claimed(step v1alpha1.ClaimStep, name string) *v1alpha1.Host {
	host := w.Member(step, name)
	claim := host.Status.Claim
	claim.Owner, claim.ProviderID = v1alpha1.ClaimOwner{Kind: "BerthMachine", Name: w.BerthMachine.Name, UID: w.BerthMachine.UID}, "berth://"+name
	if step == v1alpha1.ClaimJoining {
		host.Status.Agent = v1alpha1.AgentStatus{}
	}
	return host
}

// Start stores the objects.
func (w *World) Start() {
	for _, object := range []client.Object{w.Cluster, w.Plane, w.Infrastructure, w.Machine, w.BerthMachine, w.Data} {
		if !reflect.ValueOf(object).IsNil() {
			w.Others = append(w.Others, object)
		}
	}
	w.World.Start()
	if w.Record != nil {
		w.Must(w.Records().Save(context.Background(), w.Record))
	}
	w.Calls = nil
}

// Records reads the world's.
func (w *World) Records() tenantrecord.Records {
	return tenantrecord.Records{Objects: w.Objects, Namespace: "berth"}
}

// Cases maps to each case the reason why its result is right. A case wants errors, each as a class and a reason.
type Cases[S any] = map[string]testenv.Case[*World, []string, S]

// Run is [ft.Run] for this world.
func Run[S any](t *testing.T, call func(*World) (S, []*chain.Error), cases Cases[S]) {
	testenv.Run(t, cases, func(t *testing.T) (*World, testenv.Call[[]string, S]) {
		w := NewWorld(ft.NewWorld(t))
		return w, func() ([]string, S, string) {
			w.Start()
			return ft.Seen(call(w))()
		}
	})
}

// Method picks one of a resource's two, and takes the result of its constructor.
func Method[C any](deleting bool) func(chain.Resource[C], error) func(context.Context, C) error {
	return func(r chain.Resource[C], err error) func(context.Context, C) error {
		switch {
		case err != nil:
			return func(context.Context, C) error { return err }
		case deleting:
			return r.EnsureDeleted
		}
		return r.EnsureCreated
	}
}

// MachineContext is what the resources before claim leave for the later ones.
func (w *World) MachineContext() *machinecontext.Context {
	cc := machinecontext.New(chain.NewPass(w.Objects.Client, w.BerthMachine, w.Now))
	cc.Machine, cc.Infrastructure, cc.Tenant, cc.Version, cc.CloudConfig = w.Machine, w.Infrastructure, w.Tenant, ft.Version, CloudConfig
	if w.Tenant != nil {
		cc.TenantID = w.Tenant.Status.ID
	}
	var err error
	cc.Hosts, err = w.Claims.Hosts(context.Background(), ft.Namespace)
	w.Must(err)
	return cc
}

// PlaneContext is what tenantcluster leaves for the later resources.
func (w *World) PlaneContext() *planecontext.Context {
	cc := planecontext.New(chain.NewPass(w.Objects.Client, w.Plane, w.Now))
	cc.Tenant = w.Tenant
	return cc
}
