package nodes

import (
	"context"
	"net"
	"strconv"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/tenantapi"
)

// invitation answers an agent's request for join data, once.
func (r *Resource) invitation(ctx context.Context, cc *controllercontext.Context, m controllercontext.Member, w tenantapi.Worker) (rounds.Task, error) {
	if open, err := cc.Kind.AwaitsJoin(ctx, cc, m.Host); !open {
		return rounds.Task{}, err
	}
	request := m.Status.Agent.JoinRequest
	return rounds.Task{
		Key: "invite " + request,
		Do:  func(ctx context.Context) (tenantapi.Invitation, error) { return r.config.Workers.Invite(ctx, w) },
		Then: func(ctx context.Context, invitation tenantapi.Invitation) error {
			address := cc.Tenant.Status.Endpoint
			server := "https://" + net.JoinHostPort(gatewayname.NodeHost(address), strconv.Itoa(int(address.Port)))
			return cc.Kind.Answer(ctx, cc, m.Host, agentprotocol.Join{Request: request, Server: server, CA: invitation.CA, Token: invitation.Token})
		},
	}, nil
}
