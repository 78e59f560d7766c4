package rotation

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// rotated is one of the keys that can be rotated.
type rotated struct {
	name   string
	asked  int32
	state  *v1alpha1.KeyRotation
	stages []v1alpha1.RotationStage
	// enter changes the keys for a stage that begins.
	enter func(*controllercontext.Context, *tenantrecord.Record, v1alpha1.KeyRotation) error
	// behind says what still needs the old key, in the stage Moving.
	behind func(*controllercontext.Context) controlloop.Cause
	// pending says what, beside the control plane, has yet to run with the present stage.
	pending string
	// refusal says why no new rotation can begin.
	refusal error
}

// EnsureCreated moves each rotation on by at most one stage, and sets Rotating.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Record == nil {
		return nil
	}
	if cc.Hold != nil {
		r.config.Rewrites.Stop(cc.Name())
	}
	record := cc.Record.Clone()
	settled := cc.RolledOut && cc.Connected && r.dropPublishedCAs(ctx, cc)
	if settled && !cc.Adopted() && record.Rotation.ClusterCAKubeconfigs == v1alpha1.ClusterCAIssuing {
		record.Rotation.ClusterCAKubeconfigs = v1alpha1.ClusterCAValid
	}
	// The pods do not run with the keys of a revocation that begins now.
	settled = !revoke(cc, record, settled) && settled
	var open []controlloop.Cause
	note := func(name string, cause controlloop.Cause) {
		if !cause.None() {
			cause.Message = fmt.Sprintf("%s: %s.", name, cause.Message)
			open = append(open, cause)
		}
	}
	for _, k := range r.keys(ctx, cc, record) {
		note(k.name, k.advance(cc, record, settled))
	}
	note("Kubeconfigs", unrevoked(cc, record))
	note("The spec", unaccepted(cc, record))
	if err := r.config.Records.Save(ctx, record); err != nil {
		cc.Report(err)
		return nil
	}
	status := &cc.Object.Status.Certificates.Rotation
	shown := record.Rotation
	if shown.CA.Stage == v1alpha1.StageMoving && !nodesMayMove(cc) {
		shown.CA = status.CA
	}
	*status = shown
	report(cc, open)
	return nil
}

func (r *Resource) keys(ctx context.Context, cc *controllercontext.Context, record *tenantrecord.Record) []rotated {
	asked, state := cc.Spec.Certificates.Rotation, &record.Rotation
	return []rotated{
		{name: "CA", asked: asked.CA, state: &state.CA, stages: caStages, enter: enterCA, behind: nodesBehind, pending: caPending(cc),
			refusal: lacksNextCA(cc, record)},
		{name: "Service account key", asked: asked.ServiceAccount, state: &state.ServiceAccount, stages: keyStages, enter: enterServiceAccount, behind: tokensBehind,
			refusal: lacksNextSigningKey(cc, record)},
		{name: "Encryption key", asked: asked.Encryption, state: &state.Encryption, stages: keyStages, enter: enterEncryption, behind: r.secretsBehind},
		{
			name: "Front-proxy CA", asked: asked.FrontProxy, state: &state.FrontProxy, stages: innerStages, enter: enterInnerCA(key.FrontProxyCA, key.OtherFrontProxyCA),
		},
		{name: "Tunnel CA", asked: asked.Tunnel, state: &state.Tunnel, stages: innerStages, enter: enterInnerCA(key.TunnelCA, key.OtherTunnelCA),
			pending: cmp.Or(serversPending(cc), agentsPending(cc))},
		{name: "Store user", asked: asked.StoreUser, state: &state.StoreUser, stages: userStages, enter: enterStoreUser(ctx)},
	}
}

// advance returns what the rotation waits for afterwards, or nothing if there is none.
func (k rotated) advance(cc *controllercontext.Context, record *tenantrecord.Record, settled bool) controlloop.Cause {
	progress := func() controlloop.Cause {
		if k.state.Stage == "" && k.asked <= k.state.Completed {
			return controlloop.Cause{}
		}
		return controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: doing[k.state.Stage]}
	}
	// This is also reported while the pods are replaced for other keys.
	if !progress().None() && k.state.Stage == "" && k.refusal != nil {
		cc.Report(k.refusal)
		return progress()
	}
	if progress().None() || !settled {
		return progress()
	}
	if k.state.Stage != "" && k.pending != "" {
		return controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: k.pending}
	}
	if k.state.Stage == v1alpha1.StageMoving {
		if cause := k.behind(cc); !cause.None() {
			return cause
		}
	}
	state := next(*k.state, k.asked, k.stages, cc.Now)
	if err := k.enter(cc, record, state); err != nil {
		cc.Report(err)
	} else {
		*k.state = state
	}
	return progress()
}

// unaccepted keeps a rotation from passing for complete when the spec that asks for it has been refused.
func unaccepted(cc *controllercontext.Context, record *tenantrecord.Record) controlloop.Cause {
	given, accepted, done := tenantstate.Asked(cc.Object).Certificates.Rotation, cc.Spec.Certificates.Rotation, record.Rotation
	if given.CA > max(accepted.CA, done.CA.Completed) ||
		given.ServiceAccount > max(accepted.ServiceAccount, done.ServiceAccount.Completed) ||
		given.Encryption > max(accepted.Encryption, done.Encryption.Completed) ||
		given.FrontProxy > max(accepted.FrontProxy, done.FrontProxy.Completed) ||
		given.Tunnel > max(accepted.Tunnel, done.Tunnel.Completed) ||
		given.StoreUser > max(accepted.StoreUser, done.StoreUser.Completed) ||
		given.Kubeconfigs > max(accepted.Kubeconfigs, done.Kubeconfigs.Completed) {
		return controlloop.Cause{Reason: v1alpha1.ReasonValidationFailed, Message: "it is refused, so the rotation or revocation that it asks for has not begun"}
	}
	return controlloop.Cause{}
}

// report prefers the reason that says Berth is at work to those that say it waits.
func report(cc *controllercontext.Context, open []controlloop.Cause) {
	last := meta.FindStatusCondition(cc.Object.Status.Conditions, v1alpha1.ConditionRotating)
	if len(open) == 0 {
		if last != nil {
			cc.SetCondition(v1alpha1.ConditionRotating, metav1.ConditionFalse, v1alpha1.ReasonRotated, "Every rotation that was asked for is complete.")
		}
		return
	}
	// The first probe after a restart of the operator is moments away.
	if last != nil && last.Status == metav1.ConditionTrue && last.ObservedGeneration == cc.Object.Generation &&
		cc.RolledOut && cc.APIServes && (!cc.Connected || !cc.Nodes.Known) {
		return
	}
	reason, messages := open[0].Reason, make([]string, len(open))
	for i, cause := range open {
		if messages[i] = cause.Message; cause.Reason == v1alpha1.ReasonRotating {
			reason = cause.Reason
		}
	}
	cc.SetCondition(v1alpha1.ConditionRotating, metav1.ConditionTrue, reason, strings.Join(messages, " "))
}
