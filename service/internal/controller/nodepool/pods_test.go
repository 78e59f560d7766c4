package nodepool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/nodedisk"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// podSimulation runs the whole chain against simulated Deployments, nodes and tenant.
type podSimulation struct{ *simulation }

func newPodSimulation(t *testing.T) podSimulation {
	s := podSimulation{&simulation{World: ft.NewWorld(t), t: t}}
	pooltest.OfPods(s.World)
	s.Others = append(s.Others, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Pool.Namespace}})
	s.Pool.Spec.Replicas, s.Tenant.Status.Version, s.workers = new(int32(2)), ft.Older, s.runPods
	s.start()
	return s
}

// runPods replaces each pod that its Deployment no longer asks for, and lets a node with a token register.
func (s podSimulation) runPods() {
	var pods corev1.PodList
	var deployments appsv1.DeploymentList
	s.Must(errors.Join(s.Direct.List(s.t.Context(), &pods), s.Direct.List(s.t.Context(), &deployments)))
	for _, pod := range pods.Items {
		s.Remove(&pod)
	}
	for _, deployment := range deployments.Items {
		if *deployment.Spec.Replicas == 0 {
			continue
		}
		pod, secret := pooltest.ReadyPod(&deployment, ft.Now), &corev1.Secret{ObjectMeta: deployment.ObjectMeta}
		if at := slices.IndexFunc(pods.Items, func(p corev1.Pod) bool { return p.Name == pod.Name }); at >= 0 {
			pod.Annotations = labels.Merge(pods.Items[at].Annotations, pod.Annotations)
		}
		s.Put(pod)
		var config nodeprotocol.Config
		if !s.Find(secret) || json.Unmarshal(secret.Data[nodeprotocol.ConfigKey], &config) != nil {
			continue
		}
		version := pod.Annotations[podspec.VersionAnnotation]
		if node := s.Workers.Node(config.Name); node != nil {
			node.Version = version
		} else if secret.Data[agentprotocol.JoinKey] != nil {
			claim := &v1alpha1.HostClaim{ID: config.ClaimID, NodeName: config.Name, NodeLabels: config.Labels, Version: version}
			s.Workers.Register(&v1alpha1.Host{Status: v1alpha1.HostStatus{Claim: claim}})
		}
	}
}

// disks lists each as its node, and whether it is kept.
func (s podSimulation) disks() (all []string) {
	var list corev1.PersistentVolumeClaimList
	s.Must(s.Direct.List(s.t.Context(), &list))
	for _, disk := range list.Items {
		all = append(all, fmt.Sprint(nodedisk.Node(&disk), " ", nodedisk.Kept(&disk)))
	}
	return all
}

func (s podSimulation) scale(replicas int32) {
	s.Pool.Spec.Replicas = &replicas
	s.Must(s.Direct.Update(s.t.Context(), s.Pool))
	s.converge()
}

// podLife returns the calls of a creation, an upgrade, a scale down and up, and a deletion, of which the one numbered failing fails.
func podLife(t *testing.T, failing int, lost bool) []string {
	s := newPodSimulation(t)
	s.Failing, s.Lost = failing, lost
	s.converge()
	s.Tenant.Status.Version = ft.Version
	s.Put(s.Tenant)
	testenv.Equal(t, "nodes that served throughout", 1, s.converge())
	testenv.Equal(t, "once upgraded", []string{ft.Version, ft.Version}, []string{s.nodes()[0].Version, s.nodes()[1].Version})

	s.scale(1)
	testenv.Equal(t, "once scaled down", []string{"general-0 false", "general-1 true"}, s.disks())
	s.scale(2)
	testenv.Equal(t, "once scaled up", []string{"general-0 false", "general-1 false"}, s.disks())

	s.Now = time.Now()
	s.Must(s.Direct.Delete(t.Context(), s.Pool))
	s.converge()
	var secrets corev1.SecretList
	var pods corev1.PodList
	s.Must(errors.Join(s.Direct.List(t.Context(), &secrets), s.Direct.List(t.Context(), &pods)))
	testenv.Equal(t, "Nodes, tokens, Secrets and pods left", []int{0, 0, 0, 0}, []int{len(s.nodes()), len(s.Workers.Tokens), len(secrets.Items), len(pods.Items)})
	testenv.Equal(t, "once deleted", []string{"general-0 true", "general-1 true"}, s.disks())
	return s.Calls
}

func TestALifeOfPods(t *testing.T) { podLife(t, 0, false) }

func TestEachCallOfALifeOfPodsFails(t *testing.T) {
	for i, call := range podLife(t, 0, false) {
		t.Run(call, func(t *testing.T) { podLife(t, i+1, false) })
		t.Run(call+" loses its answer", func(t *testing.T) { podLife(t, i+1, true) })
	}
}

func TestAConvergedPoolOfPodsWritesNothing(t *testing.T) {
	s := newPodSimulation(t)
	for range 4 {
		s.converge()
	}
	s.Calls, s.Workers.Calls = nil, nil
	s.converge()
	testenv.Equal(t, "calls", nil, append(s.Calls, s.Workers.Calls...))
}
