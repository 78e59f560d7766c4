package gateway

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/podspec"
)

// route is all that is kept of a TenantCluster.
type route struct {
	metav1.ObjectMeta
	// id is empty unless the tenant is to be reached through the gateway.
	id           string
	sourceRanges []netip.Prefix
	hibernated   bool
	sleep        v1alpha1.SleepStatus
	lastUsed     time.Time
	// reportEvery is how often a use is written down. It is 0 for a tenant that never sleeps.
	reportEvery time.Duration
}

func routeOf(t *v1alpha1.TenantCluster) *route {
	r, spec, address := &route{ObjectMeta: identity(t)}, tenantstate.Accepted(t), t.Status.Endpoint
	if spec == nil || address.Type != v1alpha1.EndpointGateway && address.Kept.Type != v1alpha1.EndpointGateway {
		return r
	}
	r.id, r.hibernated, r.sleep, r.lastUsed = t.Status.ID, spec.Hibernated, t.Status.Sleep, tenantstate.LastUsed(t)
	for _, text := range spec.Endpoint.SourceRanges {
		prefix, _ := netip.ParsePrefix(text) // An invalid one contains no address.
		r.sourceRanges = append(r.sourceRanges, prefix)
	}
	if after := spec.Sleep.After; after != nil {
		r.reportEvery = min(max(after.Duration/3, time.Second), maxReportInterval)
	} else if spec.Sleep.Schedule != nil {
		r.reportEvery = maxReportInterval
	}
	return r
}

func identity(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), ResourceVersion: object.GetResourceVersion()}
}

func (r *route) admits(source netip.Addr) bool {
	return len(r.sourceRanges) == 0 || contains(r.sourceRanges, source)
}

// target stands for the pods that serve one port of a tenant. With the namespace in it, a forged status leads to no other team's.
type target string

func targetOf(namespace, id string, port int32) target {
	return target(fmt.Sprint(namespace, "/", id, "/", port))
}

func (r *route) target(caller gatewayname.Caller) target {
	if caller == gatewayname.Tunnel {
		return targetOf(r.Namespace, r.id, podspec.TunnelAgentPort)
	}
	return targetOf(r.Namespace, r.id, podspec.APIPort)
}

// pods is all that is kept of an EndpointSlice: the addresses of the pods that are not stopping.
type pods struct {
	metav1.ObjectMeta
	target         target
	ready, unready []string
}

func podsOf(slice *discoveryv1.EndpointSlice) *pods {
	p := &pods{ObjectMeta: identity(slice)}
	if len(slice.Ports) != 1 || slice.Ports[0].Port == nil {
		return p
	}
	port := *slice.Ports[0].Port
	p.target = targetOf(slice.Namespace, slice.Labels[v1alpha1.TenantIDLabel], port)
	for _, endpoint := range slice.Endpoints {
		if len(endpoint.Addresses) == 0 || ptr.Deref(endpoint.Conditions.Terminating, false) {
			continue
		}
		if address := net.JoinHostPort(endpoint.Addresses[0], strconv.Itoa(int(port))); ptr.Deref(endpoint.Conditions.Ready, true) {
			p.ready = append(p.ready, address)
		} else {
			p.unready = append(p.unready, address)
		}
	}
	return p
}
