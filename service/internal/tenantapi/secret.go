package tenantapi

import (
	"context"
	"errors"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
)

// StoredSecret has a connected tenant's API server decrypt a Secret as it was at a revision of the store. It returns what the server would store unencrypted.
func (s *Sessions) StoredSecret(ctx context.Context, tenant, secret types.NamespacedName, revision int64) ([]byte, error) {
	current := s.session(tenant)
	if current == nil || current.dynamic == nil {
		return nil, ErrNotConnected
	}
	ctx, cancel := context.WithTimeout(ctx, 3*requestTimeout)
	defer cancel()
	// Only a list can ask for an exact revision.
	list, err := current.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(secret.Namespace).List(ctx, metav1.ListOptions{
		FieldSelector:   fields.OneTermEqualSelector("metadata.name", secret.Name).String(),
		ResourceVersion: strconv.FormatInt(revision, 10), ResourceVersionMatch: metav1.ResourceVersionMatchExact,
	})
	if err != nil {
		return nil, errors.New(explainRequest(err))
	}
	var typed corev1.Secret
	if len(list.Items) != 1 || runtime.DefaultUnstructuredConverter.FromUnstructured(list.Items[0].Object, &typed) != nil {
		return nil, errors.New("the API server does not answer with the Secret")
	}
	typed.ResourceVersion = ""
	return runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), &typed)
}
