package nodes

import (
	"context"
	"encoding/json"
	"net"
	"strconv"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/internal/hostlink"
	"berth.dev/berth/service/internal/hostkey"
	"berth.dev/berth/service/internal/nodepool/controllercontext"
	"berth.dev/berth/service/internal/nodepool/rounds"
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/tenantclient"
)

// invitation answers an agent's request for join data, once.
func (r *Resource) invitation(ctx context.Context, cc *controllercontext.Context, m controllercontext.Member, w tenantclient.Worker) (rounds.Task, error) {
	request := m.Status.Agent.JoinRequest
	if request == "" {
		return rounds.Task{}, nil
	}
	// A second answer would end the token of the first, so the cache is not believed.
	objects, secret := r.config.Objects.Uncached(), &corev1.Secret{ObjectMeta: hostkey.Named(m.Host)}
	if _, err := objects.Find(ctx, secret); err != nil {
		return rounds.Task{}, err
	}
	var given hostlink.Join
	if json.Unmarshal(secret.Data[hostlink.JoinKey], &given) == nil && given.Request == request {
		return rounds.Task{}, nil
	}
	return rounds.Task{
		Key: "invite " + request,
		Do:  func(ctx context.Context) (tenantclient.Invitation, error) { return r.config.Workers.Invite(ctx, w) },
		Then: func(ctx context.Context, invitation tenantclient.Invitation) error {
			address := cc.Tenant.Status.Endpoint
			data, err := json.Marshal(hostlink.Join{
				Request: request, Server: "https://" + net.JoinHostPort(address.Host, strconv.Itoa(int(address.Port))), CA: invitation.CA, Token: invitation.Token,
			})
			if err != nil {
				return microerror.Mask(err)
			}
			return owned.Apply(ctx, objects, hostkey.Owner(m.Host), &corev1.Secret{ObjectMeta: hostkey.Named(m.Host), Data: map[string][]byte{hostlink.JoinKey: data}})
		},
	}, nil
}
