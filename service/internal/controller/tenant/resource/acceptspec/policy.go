package acceptspec

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// admissionMemory outlasts the pass that stores an admission.
const admissionMemory = 2 * time.Minute

// admit sets WithinPolicy. It refuses a spec only for what the last accepted one did not break,
// so a new policy stops no running tenant, and an edit cannot get round one.
func (r *Resource) admit(ctx context.Context, cc *controllercontext.Context, spec, last *v1alpha1.TenantClusterSpec) error {
	store := cc.Object.Status.DataStore.Name
	if cc.Record != nil {
		store = cc.Record.DataStore
	}
	judge := func(spec *v1alpha1.TenantClusterSpec) []policyrules.Violation {
		if tenantstate.Pooled(cc.Object) {
			return cc.Policies.Spec(spec, store)
		}
		return append(cc.Policies.Spec(spec, store), cc.Policies.Life(spec)...)
	}
	broken := judge(spec)
	if len(cc.Policies) == 0 && len(broken) == 0 {
		meta.RemoveStatusCondition(&cc.Object.Status.Conditions, v1alpha1.ConditionWithinPolicy)
		return nil
	}
	refused := slices.Clone(broken)
	if last != nil {
		old := judge(last)
		refused = slices.DeleteFunc(refused, func(v policyrules.Violation) bool {
			return slices.Contains(old, v) || v.Rule == policyrules.ProtectionRule
		})
	}
	if len(refused) == 0 {
		beyond, err := r.takePlace(ctx, cc)
		if err != nil {
			return err
		}
		if broken = append(broken, beyond...); cc.Object.Status.AcceptedSpec == nil {
			refused = beyond
		}
	}
	if len(broken) == 0 {
		cc.Done(v1alpha1.ConditionWithinPolicy, "The tenant keeps every TenantPolicy of its namespace.")
		return nil
	}
	cc.SetCondition(v1alpha1.ConditionWithinPolicy, metav1.ConditionFalse, v1alpha1.ReasonPolicyViolated, sentences(broken)+".")
	if len(refused) == 0 {
		return nil
	}
	return chain.Invalid(v1alpha1.ReasonValidationFailed, "%s", sentences(refused))
}

func sentences(violations []policyrules.Violation) string {
	var texts []string
	for _, violation := range violations[:min(len(violations), 5)] {
		texts = append(texts, violation.String())
	}
	return strings.Join(texts, ". ")
}

// takePlace returns the caps that the tenant is beyond. A tenant holds a place from its first accepted spec until it is gone.
// Where a cap has been lowered, the youngest are beyond it.
func (r *Resource) takePlace(ctx context.Context, cc *controllercontext.Context) ([]policyrules.Violation, error) {
	if len(cc.Policies.Place(math.MaxInt)) == 0 {
		return nil, nil
	}
	self := cc.Object
	r.mutex.Lock()
	defer r.mutex.Unlock()
	maps.DeleteFunc(r.admitted, func(_ types.UID, at time.Time) bool { return cc.Now.Sub(at) > admissionMemory })
	var list v1alpha1.TenantClusterList
	if err := r.config.Objects.Client.List(ctx, &list, client.InNamespace(self.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, microerror.Mask(err)
	}
	place, unstored := 1, false
	for i := range list.Items {
		other := &list.Items[i]
		_, granted := r.admitted[other.UID]
		older := cmp.Or(other.CreationTimestamp.Compare(self.CreationTimestamp.Time), cmp.Compare(other.Name, self.Name)) < 0
		if other.UID != self.UID && (other.Status.AcceptedSpec != nil || granted) && (self.Status.AcceptedSpec == nil || older) {
			place, unstored = place+1, unstored || other.Status.AcceptedSpec == nil
		}
	}
	beyond := cc.Policies.Place(place)
	if len(beyond) > 0 && unstored {
		cc.RequeueAfter(admissionMemory)
	} else if len(beyond) == 0 && self.Status.AcceptedSpec == nil {
		r.admitted[self.UID] = cc.Now
	}
	return beyond, nil
}
