package credential

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/yamllimit"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// untilReadable lasts about five seconds. A team gets its right to the Secret along with the Secret, and an API server may learn of that late.
var untilReadable = wait.Backoff{Duration: 5 * time.Millisecond, Factor: 1.5, Steps: 16}

func (r Request) printSecret(ctx context.Context, name string) error {
	var secret corev1.Secret
	var last error
	// The last answer says more than that the tries are used up.
	_ = wait.ExponentialBackoffWithContext(ctx, untilReadable, func(ctx context.Context) (bool, error) {
		last = r.Cluster.Get(ctx, client.ObjectKey{Namespace: r.Cluster.Namespace, Name: name}, &secret)
		return !apierrors.IsForbidden(last) && !apierrors.IsNotFound(last), nil
	})
	switch data := secret.Data[v1alpha1.KubeconfigKey]; {
	case ctx.Err() != nil:
		return r.Cluster.Explain(ctx.Err())
	case last != nil:
		return fmt.Errorf("cannot read the kubeconfig of %s: %w", r, r.Cluster.Explain(last))
	case len(data) == 0:
		return fmt.Errorf("the kubeconfig Secret %q of %s has nothing under the key %q", name, r, v1alpha1.KubeconfigKey)
	default:
		return Write(r.IOStreams, name, data)
	}
}

// Write prints the kubeconfig of a Secret. Others can edit that Secret, so it warns of one that would run a program.
func Write(streams genericiooptions.IOStreams, secret string, data []byte) error {
	if _, err := yamllimit.Settings.Check(data); errors.Is(err, yamllimit.ErrTooLarge) {
		return fmt.Errorf("the kubeconfig in Secret %q is not as Berth wrote it: %w", secret, err)
	}
	if runsProgram(data) {
		fmt.Fprintln(streams.ErrOut, "Warning: this kubeconfig runs a program, which Berth's never do. Read it before you use it.")
	}
	return terminal.WriteData(streams.Out, data)
}

func runsProgram(data []byte) bool {
	config, err := clientcmd.Load(data)
	if err != nil {
		return false
	}
	for _, user := range config.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return true
		}
	}
	return false
}
