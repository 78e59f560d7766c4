package kubeconfig

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/owned"
)

var conditions = []string{v1alpha1.ConditionKubeconfigReady, v1alpha1.ConditionEndpointReachable}

// EnsureCreated writes the Secret from the keyring, and never reads it back: users can edit it.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	defer func() { cc.APIServes = cc.Holds(v1alpha1.ConditionKubeconfigReady) }()
	status := &cc.Object.Status
	if cc.Record == nil || status.Endpoint.Host == "" {
		r.skipProbe(cc, v1alpha1.ConditionCertificatesReady, cc.KeysReady)
		return nil
	}
	desired, err := secret(cc)
	if err == nil {
		err = owned.Apply(ctx, r.config.Objects, key.Owner(cc.Object), desired)
	}
	// This comes second, so that the new kubeconfig can be fetched when the old one ends.
	cc.Report(r.refreshMounts(ctx, cc))
	if err != nil {
		cc.Failed(v1alpha1.ConditionKubeconfigReady, err)
		return nil
	}
	status.KubeconfigSecretName = desired.Name

	if !cc.PodsReady || !cc.EndpointReady {
		r.skipProbe(cc, v1alpha1.ConditionControlPlaneAvailable, cc.PodsReady)
		return nil
	}
	r.reportProbe(cc)
	return nil
}

// skipProbe blames the step cause unless that is done, and else the address or the store. The last
// result is dropped, so that it cannot vouch for the tenant when probing starts again.
func (r *Resource) skipProbe(cc *controllercontext.Context, cause string, done bool) {
	r.config.Probes.Forget(cc.Name())
	cc.Unreachable = true
	if done && !cc.EndpointReady {
		cause = v1alpha1.ConditionEndpointAvailable
	} else if done {
		cause = v1alpha1.ConditionDataStoreReady
	}
	for _, conditionType := range conditions {
		if cc.History().Started() {
			cc.Unverified(conditionType, cause)
		} else {
			cc.Await(conditionType, cause)
		}
	}
}

func (r *Resource) reportProbe(cc *controllercontext.Context) {
	probed := target(cc)
	result, known := r.config.Probes.Observe(cc.Name(), probed)
	if !known {
		// The result is moments away. What held before stands until then, so a restart of the operator writes nothing.
		for _, conditionType := range conditions {
			switch last := cc.Condition(conditionType); {
			case cc.History().Started() && last.Status == metav1.ConditionUnknown:
				cc.SetCondition(conditionType, last.Status, v1alpha1.ReasonAPIUnreachable, "The API server has yet to answer.")
			case !cc.History().Started() && (last.Reason == "" || last.Reason == v1alpha1.ReasonProvisioning):
				cc.Await(conditionType, "the API server to answer")
			}
		}
		return
	}

	if result.Service == "" {
		cc.Done(v1alpha1.ConditionKubeconfigReady, "The API server accepts the kubeconfig in Secret "+cc.Object.Status.KubeconfigSecretName+".")
		cc.Access, cc.HostAddresses, cc.EndpointFault = new(access(cc, probed)), strings.Fields(result.Addresses), result.Advertised
	} else {
		cc.Unreachable = true
		cc.SetCondition(v1alpha1.ConditionKubeconfigReady, metav1.ConditionFalse, v1alpha1.ReasonAPIUnreachable,
			fmt.Sprintf("The API server behind Service %s is not ready: %s.", cc.Service.Name, result.Service))
	}
	if result.Advertised == "" {
		cc.Done(v1alpha1.ConditionEndpointReachable, key.URL(cc.Object)+" answers the operator.")
	} else {
		suspects := "DNS and firewalls"
		if len(cc.Spec.Endpoint.SourceRanges) > 0 {
			suspects = "spec.endpoint.sourceRanges, " + suspects
		}
		cc.SetCondition(v1alpha1.ConditionEndpointReachable, metav1.ConditionFalse, v1alpha1.ReasonEndpointUnreachable,
			fmt.Sprintf("The operator cannot use %s: %s. If clients cannot either, check %s.", key.URL(cc.Object), result.Advertised, suspects))
	}
}
