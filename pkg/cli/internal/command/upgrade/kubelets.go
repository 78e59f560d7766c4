package upgrade

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/cli/internal/inside"
)

// Together these allow four times the 5,000 nodes that Kubernetes supports, and end a list that would not.
const (
	nodesPerPage = 500
	pageLimit    = 40
)

type kubelet struct{ node, version string }

// readKubelets returns every Node's kubelet, or none with an error.
func readKubelets(ctx context.Context, api *inside.Client) ([]kubelet, error) {
	var kubelets []kubelet
	next := ""
	for range pageLimit {
		// The typed List would take any JSON for a list without Nodes.
		answer, err := api.CoreV1().RESTClient().Get().Resource("nodes").
			VersionedParams(&metav1.ListOptions{Limit: nodesPerPage, Continue: next}, metav1.ParameterCodec).Do(ctx).Get()
		page, isList := answer.(*corev1.NodeList)
		if err != nil && !runtime.IsMissingKind(err) {
			return nil, api.Explain(err)
		} else if !isList {
			return nil, errors.New("the tenant's answer is not a list of Nodes")
		}
		for _, node := range page.Items {
			kubelets = append(kubelets, kubelet{node: node.Name, version: node.Status.NodeInfo.KubeletVersion})
		}
		if next = page.Continue; next == "" {
			return kubelets, nil
		}
	}
	return nil, fmt.Errorf("the tenant's list of Nodes has not ended after %d pages", pageLimit)
}
