package hostkey

import (
	"context"
	"encoding/json"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
)

// AwaitsJoin reports whether the host's agent has asked for join data, and has yet to be answered.
// A second answer would end the token of the first, so the cache is not believed.
func AwaitsJoin(ctx context.Context, objects owned.Objects, host *v1alpha1.Host) (bool, error) {
	request, secret := host.Status.Agent.JoinRequest, &corev1.Secret{ObjectMeta: Named(host)}
	if request == "" {
		return false, nil
	} else if _, err := objects.Uncached().Find(ctx, secret); err != nil {
		return false, err
	}
	return !Answers(secret.Data, request), nil
}

// Answers reports whether a Secret's data holds the answer to a request.
func Answers(data map[string][]byte, request string) bool {
	var given agentprotocol.Join
	return json.Unmarshal(data[agentprotocol.JoinKey], &given) == nil && given.Request == request
}

// Answer puts join data where the host's agent looks for it.
func Answer(ctx context.Context, objects owned.Objects, host *v1alpha1.Host, join agentprotocol.Join) error {
	data, err := json.Marshal(join)
	if err != nil {
		return microerror.Mask(err)
	}
	return owned.Apply(ctx, objects.Uncached(), Owner(host), &corev1.Secret{ObjectMeta: Named(host), Data: map[string][]byte{agentprotocol.JoinKey: data}})
}
