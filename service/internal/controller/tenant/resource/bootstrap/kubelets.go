package bootstrap

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
)

// reportKubelets sets KubeletsVerified. While the Nodes are not known, what held stands.
func reportKubelets(cc *controllercontext.Context) {
	if !cc.Nodes.Known || cc.Record == nil {
		return
	}
	unverified := func(reason, message string) {
		cc.SetCondition(v1alpha1.ConditionKubeletsVerified, metav1.ConditionFalse, reason, message)
	}
	switch {
	case len(cc.Nodes.Items) == 0:
		meta.RemoveStatusCondition(&cc.Object.Status.Conditions, v1alpha1.ConditionKubeletsVerified)
	case key.SelfSignedKubelets(cc.Spec):
		unverified(v1alpha1.ReasonDisabled, "spec.kubelet.config turns serverTLSBootstrap off, so the API server takes any kubelet's certificate.")
	case cc.Nodes.Kubelets.Refusal != "":
		unverified(v1alpha1.ReasonCertificateRefused, controlloop.Sentence(cc.Nodes.Kubelets.Refusal))
	case cc.Adopted():
		unverified(v1alpha1.ReasonSelfSignedKubelets, "The pods are of Berth 0.2.0, and take any kubelet's certificate. Give the annotation "+
			v1alpha1.RefreshComponentsAnnotation+" a new value.")
	case cc.Record.Rotation.UnverifiedKubelets:
		unverified(v1alpha1.ReasonSelfSignedKubelets, "No certificate from the cluster CA is known for "+
			cc.Nodes.Names(func(n tenantapi.Node) bool { return n.Serving.CA == "" })+
			", so no kubelet's is checked yet. Run berth rotate-node on each; for a pool's nodes, run berth rotate.")
	case cc.RolledOut:
		cc.Done(v1alpha1.ConditionKubeletsVerified, "The API server accepts a kubelet only with a certificate from the cluster CA.")
	case !cc.Holds(v1alpha1.ConditionKubeletsVerified):
		unverified(v1alpha1.ReasonRollingOut, "Waiting for the control plane pods to match the spec.")
	}
}
