package rotation

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/tenant/controllercontext"
)

// rotated is one of the keys that can be rotated.
type rotated struct {
	name   string
	asked  int32
	state  *v1alpha1.KeyRotation
	stages []v1alpha1.RotationStage
	// enter changes the keys for a stage that begins.
	enter func(*controllercontext.Context, *keyring.Keyring, v1alpha1.KeyRotation) error
	// behind says what still needs the old key.
	behind func(*controllercontext.Context) controlloop.Cause
}

// EnsureCreated moves each rotation on by at most one stage, and sets Rotating.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Keyring == nil {
		return nil
	}
	if cc.Hold != nil {
		r.config.Rewrites.Stop(cc.Name())
	}
	ring, asked := cc.Keyring.Clone(), cc.Spec.Certificates.Rotation
	var open []controlloop.Cause
	for _, k := range []rotated{
		{"CA", asked.CA, &ring.Rotation.CA, caStages, enterCA, nodesBehind},
		{"Service account key", asked.ServiceAccount, &ring.Rotation.ServiceAccount, keyStages, enterServiceAccount, tokensBehind},
		{"Encryption key", asked.Encryption, &ring.Rotation.Encryption, keyStages, enterEncryption, r.secretsBehind},
	} {
		if cause := k.advance(cc, ring); !cause.None() {
			cause.Message = fmt.Sprintf("%s: %s.", k.name, cause.Message)
			open = append(open, cause)
		}
	}
	if err := r.config.Keyrings.Save(ctx, ring); err != nil {
		cc.Report(err)
		return nil
	}
	cc.Object.Status.Certificates.Rotation = ring.Rotation
	report(cc, open)
	return nil
}

// advance returns what the rotation waits for afterwards, or nothing if there is none.
func (k rotated) advance(cc *controllercontext.Context, ring *keyring.Keyring) controlloop.Cause {
	progress := func() controlloop.Cause {
		if k.state.Stage == "" && k.asked <= k.state.Completed {
			return controlloop.Cause{}
		}
		return controlloop.Cause{Reason: v1alpha1.ReasonRotating, Message: doing[k.state.Stage]}
	}
	if progress().None() || !cc.RolledOut || !cc.Connected {
		return progress()
	}
	if k.state.Stage == v1alpha1.StageMoving {
		if cause := k.behind(cc); !cause.None() {
			return cause
		}
	}
	state := next(*k.state, k.asked, k.stages, cc.Now)
	if err := k.enter(cc, ring, state); err != nil {
		cc.Report(err)
	} else {
		*k.state = state
	}
	return progress()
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
		cc.RolledOut && cc.Holds(v1alpha1.ConditionKubeconfigReady) && (!cc.Connected || !cc.Nodes.Known) {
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
