package tenantapi

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/service/internal/kube/apply"
)

// Set is a group of objects that are applied and pruned together.
type Set struct {
	// Name is a DNS label. It marks the objects, and names their inventory.
	Name    string
	Objects []Object
	// Incomplete says that some objects may be missing by mistake, so none is pruned.
	Incomplete bool
	// Builtin says that every kind is one of Kubernetes' own, so that [Tenants.Follow] tells of its changes.
	// Any other set costs a watch for each kind.
	Builtin bool
	// Privileged says that pods of the set need the Pod Security level of that name in kube-system.
	Privileged bool
	// AllowPrune names the objects that may be pruned although data goes with them, as Kind/name or Kind/namespace/name.
	AllowPrune []string
}

// Object is one object to apply.
type Object struct {
	*unstructured.Unstructured
	// Origin says where a user's object came from, for messages.
	Origin string
	// Confidential keeps the API server's words on the object, which may quote it, out of messages.
	Confidential bool
	// Pin may keep the object as another release of Berth rendered it.
	Pin apply.Pin

	packed unique.Handle[packed]
}

// Outcome is how applying a set ended. The zero value is success.
type Outcome struct {
	// Failure names the first object that failed, and the cause.
	Failure string
	// Refused is true if the tenant answered no, and false if it did not answer.
	Refused bool
	// Guarded names the object if it was refused only because a webhook could not be called.
	Guarded string
	// HoldData lists the objects that have left the set, and are kept until AllowPrune names them.
	HoldData string
	// MakerUnknown lists those that are kept because they may have been there before Berth applied them.
	MakerUnknown string
	// Rendered is true if an object that was adopted has been rendered anew.
	Rendered bool
	// Shortfall is the worst state among the set's workloads.
	Shortfall Shortfall
}

// Add appends typed objects to the set.
func (s *Set) Add(objects ...runtime.Object) error { return s.AddPinned(apply.Pin{}, objects...) }

// AddPinned is like Add, and puts pin on the workloads and on what they mount.
func (s *Set) AddPinned(pin apply.Pin, objects ...runtime.Object) error {
	for _, object := range objects {
		kinds, _, err := scheme.Scheme.ObjectKinds(object)
		if err != nil {
			return microerror.Mask(err)
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return microerror.Mask(err)
		}
		delete(content, "status")
		converted := &unstructured.Unstructured{Object: content}
		converted.SetGroupVersionKind(kinds[0])
		added := Object{Unstructured: converted}
		if slices.Contains([]string{"Deployment", "DaemonSet", "ConfigMap", "Secret"}, kinds[0].Kind) {
			added.Pin = pin
		}
		s.Objects = append(s.Objects, added)
	}
	return nil
}

// packed is an object as text, which takes a tenth of the memory.
type packed struct {
	reference
	origin       string
	confidential bool
	pin          apply.Pin
	text         string
}

// Pack returns an object that shows only its kind, namespace and name, and holds the rest as text.
// A text that is the same in many tenants is held once.
func (o Object) Pack() (Object, error) {
	if o.packed != (unique.Handle[packed]{}) {
		return o, nil
	}
	text, err := json.Marshal(o.Object)
	if err != nil {
		return Object{}, err
	}
	return packedObject(unique.Make(packed{referenceTo(o), o.Origin, o.Confidential, o.Pin, string(text)})), nil
}

// Size is the length of a packed object's JSON.
func (o Object) Size() int { return len(o.packed.Value().text) }

func packedObject(handle unique.Handle[packed]) Object {
	p := handle.Value()
	return Object{Unstructured: p.object().Unstructured, Origin: p.origin, Confidential: p.confidential, Pin: p.pin, packed: handle}
}

// unpack returns a copy of all that a packed object holds.
func (o Object) unpack() *unstructured.Unstructured {
	whole := &unstructured.Unstructured{}
	_ = json.Unmarshal([]byte(o.packed.Value().text), &whole.Object) // Pack wrote it. This package's decoder keeps whole numbers whole.
	return whole
}

// Identity is the same for two objects exactly when applying one would overwrite the other.
func (o Object) Identity() string {
	return fmt.Sprintf("%s %s/%s", o.GroupVersionKind().GroupKind(), cmp.Or(o.GetNamespace(), metav1.NamespaceDefault), o.GetName())
}

func (o Object) String() string {
	name := o.GetKind() + " " + path.Join(o.GetNamespace(), o.GetName())
	if o.Origin == "" {
		return name
	}
	return o.Origin + " (" + name + ")"
}

func (o Object) failure(err error) Outcome {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case errors.Is(err, errTerminating) || errors.Is(err, errNamesTaken):
		return Outcome{Refused: true, Failure: fmt.Sprintf("%s %s", o, err)}
	case errors.Is(err, errNoSuchKind):
		return Outcome{Refused: true, Failure: fmt.Sprintf("%s: the tenant serves no such kind in %s; add its CRD", o, o.GetAPIVersion())}
	case !answered || apierrors.IsTooManyRequests(err) || apierrors.IsTimeout(err) || apierrors.IsServiceUnavailable(err):
		return Outcome{Failure: fmt.Sprintf("%s: %s", o, explainRequest(err))}
	case apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook"):
		// The API server gives this no reason of its own.
		failure := fmt.Sprintf("%s waits for a webhook that does not answer", o)
		if !o.Confidential && o.GetKind() != "Secret" {
			failure += ": " + bounded(err.Error())
		}
		return Outcome{Refused: true, Guarded: o.String(), Failure: failure}
	case o.Confidential || o.GetKind() == "Secret":
		var fields []string
		if details := status.ErrStatus.Details; details != nil {
			for _, cause := range details.Causes {
				fields = append(fields, cause.Field)
			}
		}
		return Outcome{Refused: true,
			Failure: strings.TrimSpace(fmt.Sprintf("%s is refused with status %d %s", o, status.ErrStatus.Code, bounded(strings.Join(fields, ", ")))) +
				"; the answer may quote a secret, so apply the object by hand to read it"}
	default:
		return Outcome{Refused: true, Failure: fmt.Sprintf("%s is refused: %s", o, bounded(err.Error()))}
	}
}

// bounded is for a text of the tenant's choosing.
func bounded(text string) string { return excerpt.Of(text, 700) }

func explainRequest(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return fmt.Sprintf("the API server answers %d", status.ErrStatus.Code)
	}
	return "the API server cannot be used: " + explain(err)
}
