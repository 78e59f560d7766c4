package flag

import (
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// ManagementCluster never falls back on the user's current context, which may be any cluster.
func ManagementCluster(kubeconfig string) (*rest.Config, error) {
	if kubeconfig != "" {
		cluster, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
		if err != nil {
			return nil, fmt.Errorf("--kubeconfig: %w", err)
		}
		return cluster, nil
	}
	cluster, err := rest.InClusterConfig()
	if errors.Is(err, rest.ErrNotInCluster) {
		return nil, errors.New("this is not a pod, so --kubeconfig must name the management cluster")
	}
	return cluster, err
}
