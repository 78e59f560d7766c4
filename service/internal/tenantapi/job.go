package tenantapi

import (
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/service/internal/kube/apply"
)

// errRan stands for a Job that Kubernetes has removed after it ran.
var errRan = errors.New("the Job has run")

var jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}

// run is what an inventory keeps of a Job that removes itself, so that each version of its text runs once.
type run struct {
	// Digest stands for the text.
	Digest string `json:"digest"`
	// Failure is why the Job failed, if Berth saw that before it went.
	Failure string `json:"failure,omitempty"`
}

// runOf returns nil for any other object.
func runOf(live *unstructured.Unstructured) *run {
	if live.GroupVersionKind().GroupKind() != jobKind || (workload{live}).field("spec", "ttlSecondsAfterFinished") == nil {
		return nil
	}
	seen := &run{Digest: live.GetAnnotations()[apply.DigestAnnotation]}
	if failed := conditionOf(live, "Failed"); failed.status == "True" {
		// A thousand of them must fit in the inventory.
		seen.Failure = excerpt.Of(failed.message, 100)
	}
	return seen
}

func (r *run) progress() *progress {
	if r.Failure == "" {
		return nil
	}
	return &progress{Shortfall: Shortfall{Failing, r.Failure}}
}

// needsNewJob reports whether err refuses a change of a Job for nothing but that its fields are immutable.
func needsNewJob(live *unstructured.Unstructured, err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || status.ErrStatus.Details == nil || live.GroupVersionKind().GroupKind() != jobKind {
		return false
	}
	causes := status.ErrStatus.Details.Causes
	return len(causes) > 0 && !slices.ContainsFunc(causes, func(c metav1.StatusCause) bool {
		return !strings.HasSuffix(c.Message, validation.FieldImmutableErrorMsg)
	})
}
