package rotation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
)

// defaultOverlap outlasts the day within which a kubelet replaces each token.
const defaultOverlap = 25 * time.Hour

var unknown = controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: doing[v1alpha1.StageMoving]}

// nodesBehind names the nodes that have not reported the new CA. No time lets a node be passed over.
func nodesBehind(cc *controllercontext.Context) controlloop.Cause {
	if !cc.Nodes.Known {
		return unknown
	}
	signer := cc.Record.Keys.Pair(key.CA).Fingerprint()
	behind := func(n tenantapi.Node) bool { return n.CA != signer || n.Serving.CA != "" && n.Serving.CA != signer }
	if names := cc.Nodes.Names(func(n tenantapi.Node) bool { return behind(n) && cc.PoolOf(n) == nil }); names != "" {
		return controlloop.Cause{Reason: v1alpha1.ReasonWaitingForNodes,
			Message: "the old one is kept for " + names + "; run berth rotate-node on each, or delete the Node of a machine that is gone"}
	}
	if names := cc.Nodes.Names(behind); names != "" {
		return controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: "the old one is kept until the hosts' agents have moved " + names}
	}
	return controlloop.Cause{}
}

// nodesMayMove reports whether cluster-info has the CAs of the stage Moving. Agents and users move a node as
// soon as the status shows that stage, and one that read the earlier cluster-info would stay with the old CA.
func nodesMayMove(cc *controllercontext.Context) bool {
	return cc.Object.Status.Certificates.Rotation.CA.Stage == v1alpha1.StageMoving ||
		cc.Record.Rotation.CA.Stage == v1alpha1.StageMoving && cc.Bootstrap.Known && cc.Bootstrap.Failure == ""
}

func caPending(cc *controllercontext.Context) string {
	if cc.Record.Rotation.CA.Stage == v1alpha1.StageMoving && !nodesMayMove(cc) {
		return "the new one is being published in kube-public/cluster-info"
	}
	return serversPending(cc)
}

func serversPending(cc *controllercontext.Context) string {
	if cc.TunnelCurrent {
		return ""
	}
	return "the tunnel's servers are being replaced"
}

// agentsPending passes over an agent that is not connected. It is replaced as soon as its node works again.
func agentsPending(cc *controllercontext.Context) string {
	if !cc.Spec.Addons.Konnectivity.On() || cc.Nodes.Known && len(cc.Nodes.Items) == 0 {
		return ""
	}
	if !cc.Nodes.Known || !cc.Nodes.Kubelets.AgentsKnown {
		return "looking for the tunnel's agents"
	}
	wanted := naming.Digest(26, key.AgentKeys(cc.Record))
	if slices.ContainsFunc(cc.Nodes.Kubelets.AgentTemplates, func(template string) bool { return template != wanted }) {
		return "the tunnel's agents are being replaced"
	}
	return ""
}

// tokensBehind waits out the overlap, unless there is no node on which a pod could hold a token.
func tokensBehind(cc *controllercontext.Context) controlloop.Cause {
	if !cc.Nodes.Known {
		return unknown
	}
	overlap, since := defaultOverlap, cc.Record.Rotation.ServiceAccount.Since
	if chosen := cc.Spec.Certificates.ServiceAccountOverlap; chosen != nil {
		overlap = chosen.Duration
	}
	if len(cc.Nodes.Items) == 0 || since == nil || !cc.Now.Before(since.Add(overlap)) {
		return controlloop.Cause{}
	}
	cc.RequeueAfter(since.Add(overlap).Sub(cc.Now))
	return controlloop.Cause{Reason: v1alpha1.ReasonWaitingForTokens,
		Message: "tokens of the old one are accepted until " + since.Add(overlap).UTC().Format(time.RFC3339)}
}

// secretsBehind rewrites the Secrets in the store itself, where no webhook or quota of the tenant can keep one back.
func (r *Resource) secretsBehind(cc *controllercontext.Context) controlloop.Cause {
	record, store := cc.Record, cc.Store
	keys, err := secretbox.Of(record.Keys, record.Rotation.Encryption)
	if cc.Report(err); err != nil || !cc.StoreReady {
		return unknown
	}
	prefix := record.Prefix + secretbox.Secrets
	outcome, ended := r.config.Rewrites.Run(cc.Name(), fmt.Sprint(record.DataStore, prefix, keys[0].Name()), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, store.Rewrite(ctx, prefix, func(value []byte) []byte {
			// A value that no key opens loses nothing when one is dropped.
			if resealed, changed, _ := keys.Reseal(value, keys[0]); changed {
				return resealed
			}
			return nil
		})
	})
	if ended && outcome.Err == nil {
		return controlloop.Cause{}
	} else if ended {
		cc.Report(outcome.Err)
		r.config.Rewrites.Stop(cc.Name())
	}
	return controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: "the Secrets are being rewritten"}
}
