package join

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/bootstraptoken"
	"berth.dev/berth/pkg/cli/internal/inside"
)

// publish returns once kubeadm can use the token to verify cluster-info. A token that never gets
// that far is taken back.
func publish(ctx context.Context, api *inside.Client, t bootstraptoken.Token, timeout time.Duration) error {
	secrets, public := api.CoreV1().Secrets(metav1.NamespaceSystem), api.CoreV1().ConfigMaps(metav1.NamespacePublic)
	if _, err := secrets.Create(ctx, t.Object("Made by berth join-command."), metav1.CreateOptions{}); err != nil {
		return conceal(t, api.Explain(err))
	}
	_, err := inside.Await(ctx, api, public.Get, "cluster-info", "its signature in kube-public/cluster-info", timeout,
		func(info *corev1.ConfigMap) bool { return info.Data["jws-kubeconfig-"+t.ID] != "" })
	if err == nil {
		return nil
	}
	if left := api.Discard(ctx, secrets.Delete, t.Name()); left != nil {
		err = fmt.Errorf("%w\nThe unused token stays until it expires: %w", err, left)
	}
	return conceal(t, err)
}

// conceal takes the secret out of err, since an admission webhook may quote what it refuses.
func conceal(t bootstraptoken.Token, err error) error {
	encoded := base64.StdEncoding.EncodeToString([]byte(t.Secret))
	return errors.New(strings.NewReplacer(t.Secret, "<hidden>", encoded, "<hidden>").Replace(err.Error()))
}
