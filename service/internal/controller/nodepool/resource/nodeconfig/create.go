package nodeconfig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// refreshAnnotation is on a pod. It is the digest of the Secret, and until the second refresh also the time of the first.
const refreshAnnotation = "berth.dev/settings"

// EnsureCreated also takes a token away as soon as the node no longer asks for it.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	members := cc.Running()
	if len(members) == 0 {
		return nil
	}
	api, apiErr := r.service(ctx, cc, "")
	tunnel, tunnelErr := r.service(ctx, cc, naming.TunnelSuffix)
	if err := errors.Join(apiErr, tunnelErr); err != nil {
		return err
	}
	shared := r.shared(cc, api, tunnel)
	for _, m := range members {
		node := *cc.NodeOf(m.Host)
		config, err := configOf(cc, shared, node)
		if err != nil {
			return err
		}
		data, err := r.config.Objects.EditSecret(ctx, poolkey.Objects(cc.Object), cc.Named(node), func(data map[string][]byte) (err error) {
			if m.Status.Agent.JoinRequest == "" {
				delete(data, agentprotocol.JoinKey)
			}
			data[nodeprotocol.ConfigKey], err = json.Marshal(config)
			return microerror.Mask(err)
		})
		if pod := cc.Workloads[node.ObjectName].Pod; err == nil && pod != nil {
			err = r.refresh(ctx, cc, pod, naming.Digest(16, data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// service returns the address of one of the tenant's Services. It is not valid while there is none.
func (r *Resource) service(ctx context.Context, cc *controllercontext.Context, suffix string) (netip.AddrPort, error) {
	service, tenant := &corev1.Service{}, cc.Tenant
	name := client.ObjectKey{Namespace: tenant.Namespace, Name: naming.OfTenant(tenant.Name, tenant.Status.ID, suffix)}
	if err := r.config.Objects.Client.Get(ctx, name, service); err != nil || len(service.Spec.Ports) == 0 {
		return netip.AddrPort{}, microerror.Mask(client.IgnoreNotFound(err))
	}
	for _, text := range service.Spec.ClusterIPs {
		if address, _ := netip.ParseAddr(text); address.Is4() {
			return netip.AddrPortFrom(address, uint16(service.Spec.Ports[0].Port)), nil
		}
	}
	return netip.AddrPort{}, nil
}

func (r *Resource) refresh(ctx context.Context, cc *controllercontext.Context, pod *corev1.Pod, digest string) error {
	seen, first, open := strings.Cut(pod.Annotations[refreshAnnotation], " ")
	seconds, _ := strconv.ParseInt(first, 10, 64)
	switch {
	case seen != digest:
		return r.config.Objects.RefreshMounts(ctx, pod, refreshAnnotation, fmt.Sprint(digest, " ", cc.Now.Unix()))
	case open && cc.Reached(time.Unix(seconds, 0).Add(owned.SecondRefresh)):
		return r.config.Objects.RefreshMounts(ctx, pod, refreshAnnotation, digest)
	}
	return nil
}

// EnsureDeleted does nothing: stop removes a released node's Secret.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
