package node

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/nodeca"
	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/node/internal/network"
	"berth.dev/berth/service/node/internal/volumes"
)

const (
	// syncInterval is when what has failed is tried again.
	syncInterval = 10 * time.Second
	// registerAgainAfter is the least time between restarts of a kubelet whose Node is missing.
	registerAgainAfter = 30 * time.Second
	// firstRegistration allows for an emulated machine.
	firstRegistration = 5 * time.Minute
	// renewClientAfter is well within the time by which the kubelet renews its certificate before that expires.
	renewClientAfter = 24 * time.Hour
)

// session is the node's view of its tenant, with the kubelet's credential as it was when the session began.
type session struct {
	*node
	client                          kubernetes.Interface
	provisioner                     volumes.Provisioner
	nodes, claims, volumes, classes cache.Store
	// registered is when the kubelet last started, and so registered its Node.
	registered *time.Time
}

// follow keeps the node in line with its tenant, until ctx ends.
func (n *node) follow(ctx context.Context) error {
	registered := time.Now()
	for ctx.Err() == nil {
		if err := (&session{node: n, registered: &registered}).run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// run returns when the credential may have changed.
func (s *session) run(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, renewClientAfter)
	defer cancel()
	if s.client, err = asKubelet(); err != nil {
		return err
	}
	name, events := s.settings.Load().Config.Name, record.NewBroadcaster(record.WithContext(ctx))
	events.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: s.client.CoreV1().Events("")})
	s.provisioner = volumes.Provisioner{
		Node: name, Dir: volumesDir, Client: s.client,
		Events: events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: nodeprotocol.Provisioner, Host: name}),
	}
	watch := func(api rest.Interface, resource string, kind runtime.Object) (cache.Store, func() bool) {
		changed := func(any) { signal(s.syncDue) }
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(api, resource, "", fields.Everything()), ObjectType: kind,
			Handler: cache.ResourceEventHandlerFuncs{AddFunc: changed, DeleteFunc: changed, UpdateFunc: func(_, now any) { changed(now) }},
		})
		go informer.RunWithContext(ctx)
		return store, informer.HasSynced
	}
	var listed func() bool
	core := s.client.CoreV1().RESTClient()
	s.nodes, listed = watch(core, "nodes", &corev1.Node{})
	s.claims, _ = watch(core, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{})
	s.volumes, _ = watch(core, "persistentvolumes", &corev1.PersistentVolume{})
	s.classes, _ = watch(s.client.StorageV1().RESTClient(), "storageclasses", &storagev1.StorageClass{})
	cache.WaitForCacheSync(ctx.Done(), listed)

	for ctx.Err() == nil {
		config := s.settings.Load().Config
		err := errors.Join(s.syncNetwork(ctx, config), s.provisioner.Sync(ctx,
			items[*corev1.PersistentVolumeClaim](s.claims), items[*corev1.PersistentVolume](s.volumes), items[*storagev1.StorageClass](s.classes)))
		if !holds(trustFile, config.Trust) {
			failure := s.rotate(ctx, config.Trust)
			if failure == nil {
				return nil
			}
			err = errors.Join(err, failure)
		}
		again := syncInterval
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "the node tries again")
		} else if !s.ready.Load() {
			again = 200 * time.Millisecond // No event tells of the serving certificate.
		}
		select {
		case <-s.syncDue:
		case <-time.After(again):
		case <-ctx.Done():
		}
	}
	return nil
}

func items[T any](store cache.Store) (all []T) {
	for _, item := range store.List() {
		all = append(all, item.(T))
	}
	return all
}

// syncNetwork connects the node to the others, and sets ready.
func (s *session) syncNetwork(ctx context.Context, config nodeprotocol.Config) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	all := items[*corev1.Node](s.nodes)
	if err := s.network.SetPeers(ctx, network.Peers(config, all)); err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(node *corev1.Node) bool { return node.Name == config.Name })
	if at < 0 {
		// A kubelet registers only when it starts.
		if since := time.Since(*s.registered); since < registerAgainAfter || !s.ready.Load() && since < firstRegistration {
			return nil
		}
		*s.registered = time.Now()
		return s.kubelet.Restart(ctx)
	}
	own := all[at]
	if address := s.pod.Address.String(); own.Annotations[nodeprotocol.PodAddressAnnotation] != address {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, nodeprotocol.PodAddressAnnotation, address)
		if _, err := s.client.CoreV1().Nodes().Patch(ctx, own.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	if !s.ready.Load() {
		s.ready.Store(reportedSince(own, s.began) && hasServingCertificate())
	}
	pods, err := netip.ParsePrefix(own.Spec.PodCIDR)
	if err != nil || !config.CNI {
		return os.RemoveAll(cniFile)
	}
	return write(cniFile, s.network.CNIConfig(pods))
}

// reportedSince tells a Node's status from the one that it had before a restart or a sleep.
func reportedSince(node *corev1.Node, began time.Time) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && !c.LastHeartbeatTime.Time.Before(began.Truncate(time.Second))
	})
}

// rotate moves the kubelet to the CAs that the tenant publishes.
func (s *session) rotate(ctx context.Context, trust string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, err := nodeca.Kubelet{
		Kubeconfig: kubeconfigFile, CAFile: caFile, CertDir: certDir, Config: kubeletConfig,
		Restart: s.kubelet.Restart, Progress: func(step string) { log.FromContext(ctx).Info(step) },
	}.Move(ctx)
	if err != nil {
		return err
	}
	return write(trustFile, []byte(trust))
}
