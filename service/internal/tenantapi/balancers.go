package tenantapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
)

const (
	// MaxBalancerItems is the most ports, and the most source ranges, that one load balancer may have.
	MaxBalancerItems = 32
	// balancerCondition is the type of Berth's condition on a tenant's Service.
	balancerCondition = "berth.dev/LoadBalancerReady"
)

// Balancer is a tenant's Service of type LoadBalancer that names no class.
type Balancer struct {
	Name      types.NamespacedName
	UID       types.UID
	Created   int64
	ClusterIP string
	// Ports and SourceRanges have at most one more than [MaxBalancerItems].
	Ports        []corev1.ServicePort
	SourceRanges []string
	// Shown is the [BalancerStatus.Digest] of its status.
	Shown string
}

// BalancerStatus is what Berth tells a tenant of a load balancer.
type BalancerStatus struct {
	Ingress []corev1.LoadBalancerIngress
	// Message says why there is no address, or that there is one. Refused is true if waiting will not help.
	Message string
	Refused bool
}

// Digest is the same for two that a tenant cannot tell apart.
func (s BalancerStatus) Digest() string {
	var addresses []string
	for _, ingress := range s.Ingress {
		addresses = append(addresses, ingress.IP, ingress.Hostname)
	}
	return naming.Digest(16, addresses, s.Message)
}

// Balancers reads and answers the requests for load balancers in a connected tenant.
type Balancers interface {
	// Balancers returns them with the oldest first, or false while they are not known. The first call starts to watch them.
	Balancers(tenant types.NamespacedName) ([]Balancer, bool)
	// ShowBalancer writes a Service's status, and an event if it has no address. It waits for the tenant, so it belongs in a job.
	ShowBalancer(ctx context.Context, tenant types.NamespacedName, service Balancer, status BalancerStatus) error
}

type balancerWatch struct {
	start sync.Once
	known bool
	items []Balancer
}

var servicesResource = corev1.SchemeGroupVersion.WithResource("services")

// Balancers implements [Balancers].
func (s *Sessions) Balancers(tenant types.NamespacedName) ([]Balancer, bool) {
	current := s.session(tenant)
	if current == nil || current.dynamic == nil {
		return nil, false
	}
	current.balancers.start.Do(func() { go current.watchBalancers() })
	current.mutex.Lock()
	defer current.mutex.Unlock()
	return current.balancers.items, current.balancers.known
}

func (s *session) watchBalancers() {
	watcher[string]{
		resource: s.dynamic.Resource(servicesResource),
		fields:   "spec.type=LoadBalancer",
		page:     smallPage,
		digest:   digestBalancer,
		trigger:  s.newTrigger("services/specs/"),
		publish: func(texts map[types.NamespacedName]string, err error) {
			var items []Balancer
			for _, text := range texts {
				if item := (Balancer{}); json.Unmarshal([]byte(text), &item) == nil {
					items = append(items, item)
				}
			}
			slices.SortFunc(items, func(a, b Balancer) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.UID, b.UID)) })
			s.mutex.Lock()
			s.balancers.items, s.balancers.known = items, err == nil
			s.mutex.Unlock()
			s.changed()
		},
	}.run(s.lifetime)
}

// digestBalancer returns a [Balancer] as JSON, which can be compared. It is empty for a Service that is another controller's, or is being deleted.
func digestBalancer(object *unstructured.Unstructured) string {
	var service corev1.Service
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &service) != nil || service.Spec.LoadBalancerClass != nil ||
		service.DeletionTimestamp != nil {
		return ""
	}
	spec, shown := service.Spec, BalancerStatus{Ingress: service.Status.LoadBalancer.Ingress}
	if condition := meta.FindStatusCondition(service.Status.Conditions, balancerCondition); condition != nil {
		shown.Message = condition.Message
	}
	item := Balancer{
		Name: client.ObjectKeyFromObject(object), UID: service.UID, Created: service.CreationTimestamp.Unix(), ClusterIP: spec.ClusterIP, Shown: shown.Digest(),
	}
	for _, port := range spec.Ports[:min(len(spec.Ports), MaxBalancerItems+1)] {
		item.Ports = append(item.Ports, corev1.ServicePort{Protocol: port.Protocol, Port: port.Port, NodePort: port.NodePort})
	}
	// Kubernetes takes the ranges from this annotation too. To miss them would open the Service to everyone.
	ranges := spec.LoadBalancerSourceRanges
	if text := service.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]; len(ranges) == 0 && strings.TrimSpace(text) != "" {
		ranges = strings.Split(text, ",")
	}
	for _, text := range ranges[:min(len(ranges), MaxBalancerItems+1)] {
		item.SourceRanges = append(item.SourceRanges, short(strings.TrimSpace(text)))
	}
	text, _ := json.Marshal(item) // Texts and numbers cannot fail.
	return string(text)
}

// ShowBalancer implements [Balancers].
func (s *Sessions) ShowBalancer(ctx context.Context, tenant types.NamespacedName, service Balancer, status BalancerStatus) error {
	current := s.session(tenant)
	if current == nil || current.dynamic == nil {
		return errors.New("the tenant does not answer")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	condition := metav1.Condition{
		Type: balancerCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonPending, Message: status.Message, LastTransitionTime: metav1.Now(),
	}
	if status.Refused {
		condition.Reason = "Refused"
	} else if len(status.Ingress) > 0 {
		condition.Status, condition.Reason = metav1.ConditionTrue, v1alpha1.ReasonAvailable
	}
	type object = map[string]any
	patch, err := json.Marshal(object{
		"metadata": object{"uid": service.UID},
		"status":   object{"loadBalancer": object{"ingress": status.Ingress}, "conditions": []metav1.Condition{condition}},
	})
	if err == nil {
		_, err = current.dynamic.Resource(servicesResource).Namespace(service.Name.Namespace).
			Patch(ctx, service.Name.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: owned.Manager}, "status")
	}
	if err == nil && len(status.Ingress) == 0 {
		err = current.explain(ctx, service, status)
	}
	if client.IgnoreNotFound(err) != nil {
		return errors.New(explainRequest(err))
	}
	return nil
}

// explain writes an Event for "kubectl describe", which shows no condition of a Service.
func (s *session) explain(ctx context.Context, service Balancer, status BalancerStatus) error {
	kind, reason := corev1.EventTypeNormal, "LoadBalancerPending"
	if status.Refused {
		kind, reason = corev1.EventTypeWarning, "LoadBalancerRefused"
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Event{
		TypeMeta:       metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		ObjectMeta:     metav1.ObjectMeta{GenerateName: service.Name.Name + "-"},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Service", Namespace: service.Name.Namespace, Name: service.Name.Name, UID: service.UID},
		Source:         corev1.EventSource{Component: owned.Manager},
		Type:           kind, Reason: reason, Message: status.Message, FirstTimestamp: metav1.Now(), LastTimestamp: metav1.Now(),
	})
	if err == nil {
		_, err = s.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("events")).Namespace(service.Name.Namespace).
			Create(ctx, &unstructured.Unstructured{Object: content}, metav1.CreateOptions{})
	}
	return err
}
