package controllercontext

import (
	"context"
	"fmt"
	"maps"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// ReadSource returns the files in a user's Secret or else ConfigMap of the tenant's namespace.
// A missing one is an invalid error. The controller's function needs must list it, so that its changes start a pass.
func (c *Context) ReadSource(ctx context.Context, live client.Reader, secretName, configMapName string) (map[string][]byte, error) {
	secret, configMap := &corev1.Secret{}, &corev1.ConfigMap{}
	kind, name, object := "Secret", secretName, client.Object(secret)
	if name == "" {
		kind, name, object = "ConfigMap", configMapName, configMap
	}
	err := live.Get(ctx, client.ObjectKey{Namespace: c.Object.Namespace, Name: name}, object)
	if apierrors.IsNotFound(err) || len(rest.IsValidPathSegmentName(name)) > 0 {
		return nil, chain.Invalid(v1alpha1.ReasonValidationFailed, "%s %s/%s does not exist; create it, or stop naming it", kind, c.Object.Namespace, name)
	} else if err != nil {
		return nil, microerror.Mask(fmt.Errorf("cannot read %s %s: %w", kind, name, err))
	}

	files := map[string][]byte{}
	maps.Copy(files, secret.Data)
	maps.Copy(files, configMap.BinaryData)
	for file, text := range configMap.Data {
		files[file] = []byte(text)
	}
	return files, nil
}
