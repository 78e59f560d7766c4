package access

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/host/account"
	"berth.dev/berth/service/internal/host/controllercontext"
	"berth.dev/berth/service/internal/hostkey"
)

// EnsureCreated gives no right to write the Host, whose status holds the claim.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	agent := r.account(cc)
	_, err := agent.Ensure(ctx,
		account.Rule(v1alpha1.GroupVersion.Group, "hosts", cc.Object.Name, "get", "watch"),
		account.Rule(corev1.GroupName, "secrets", agent.Name, "get"),
		account.Rule(corev1.GroupName, "serviceaccounts/token", agent.Name, "create"))
	return err
}

func (r *Resource) account(cc *controllercontext.Context) account.Account {
	return account.Account{Objects: r.config.Objects, Host: cc.Object, Name: hostkey.Named(cc.Object).Name}
}
