package upgrade

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	corev1 "k8s.io/api/core/v1"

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
		var page corev1.NodeList
		if err := api.Get(ctx, fmt.Sprintf("/api/v1/nodes?limit=%d&continue=%s", nodesPerPage, url.QueryEscape(next)), &page); err != nil {
			return nil, err
		}
		if page.Kind != "NodeList" {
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
