package bootstrapdata

import (
	"context"
	"fmt"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/cloudconfig"
	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
)

// recheck stands in for a watch: other providers' Secrets are not cached.
const recheck = 15 * time.Second

// EnsureCreated ends the pass, so that no host is claimed, unless an agent could join the Machine.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.HasJoined() {
		return provider.Settle(cc.Pass, v1alpha1.ConditionBootstrapDataReady, "The machine has its provider ID, and needs no more bootstrap data.", nil)
	}
	err := provider.Settle(cc.Pass, v1alpha1.ConditionBootstrapDataReady, "The agent can run the bootstrap data.", r.read(ctx, cc))
	if err != nil {
		provider.Unverified(cc.Pass, cc.Condition(v1alpha1.ConditionBootstrapDataReady), v1alpha1.ConditionHostClaimed, v1alpha1.ConditionJoined)
	}
	return err
}

func (r *Resource) read(ctx context.Context, cc *controllercontext.Context) error {
	machine := cc.Machine
	version, whole := kubeversion.Whole(machine.Spec.Version)
	switch name := machine.Spec.Bootstrap.DataSecretName; {
	case metav1.HasLabel(machine.ObjectMeta, clusterv1.MachineControlPlaneLabel):
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "Machine %s is for a control plane, and hosts are only workers; use a BerthControlPlane", machine.Name)
	case !whole:
		return chain.Invalid(v1alpha1.ReasonValidationFailed,
			"spec.version of Machine %s must be a whole Kubernetes release from v1.32.0 on, such as v1.34.3, not %q", machine.Name, machine.Spec.Version)
	case name == nil || *name == "":
		return chain.Waiting(v1alpha1.ReasonWaitingForBootstrapData,
			"waiting for the bootstrap data of Machine %s, which is made once the control plane serves", machine.Name)
	}
	secret, name := &corev1.Secret{}, *machine.Spec.Bootstrap.DataSecretName
	if err := r.config.Live.Get(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: name}, secret); apierrors.IsNotFound(err) {
		cc.RequeueAfter(recheck)
		return chain.Waiting(v1alpha1.ReasonWaitingForBootstrapData, "waiting for Secret %s, the bootstrap data of Machine %s", name, machine.Name)
	} else if err != nil {
		return microerror.Mask(fmt.Errorf("cannot read Secret %s: %w", name, err))
	}
	data := string(secret.Data["value"])
	if _, err := cloudconfig.Parse(data, cloudconfig.Instance{Hostname: "node", ID: "id", ProviderID: "berth://id"}); err != nil {
		cc.RequeueAfter(recheck)
		return chain.Invalid(v1alpha1.ReasonUnsupportedBootstrapData,
			"the bootstrap data in Secret %s %w. Change the bootstrap template, and replace the Machine", name, err)
	}
	cc.Version, cc.CloudConfig = version, data
	return nil
}

// EnsureDeleted has nothing to undo: the Secret is the bootstrap provider's.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
