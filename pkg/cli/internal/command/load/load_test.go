package load

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/inside"
)

func TestAnInterruptedLoadLeavesNoPod(t *testing.T) {
	ctx, interrupt := context.WithTimeout(t.Context(), time.Hour)
	defer interrupt()
	var deleted atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method {
		case http.MethodGet:
			interrupt()
		case http.MethodDelete:
			deleted.Store(r.URL.Path)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "loader"}, "status": {"phase": "Pending"}}`)
	}))
	defer server.Close()
	api := &inside.Client{Clientset: kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL})}
	node := &corev1.Node{Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}}}
	if err := importOn(ctx, api, node, strings.NewReader("")); err == nil || deleted.Load() != "/api/v1/namespaces/kube-system/pods/loader" {
		t.Errorf("got the error %v, and the deletion of %v", err, deleted.Load())
	}
}

func TestWantedWorkers(t *testing.T) {
	if got := wantedWorkers([]v1alpha1.NodePool{
		{Spec: v1alpha1.NodePoolSpec{ClusterName: " Blue", Pods: &v1alpha1.PoolPods{}}},
		{Spec: v1alpha1.NodePoolSpec{ClusterName: "blue", MicroVMs: &v1alpha1.PoolMicroVMs{}, Replicas: new(int32(2))}},
		{Spec: v1alpha1.NodePoolSpec{ClusterName: "blue", Replicas: new(int32(4))}},
		{Spec: v1alpha1.NodePoolSpec{ClusterName: "green", Pods: &v1alpha1.PoolPods{}}},
	}, "blue"); got != 3 {
		t.Errorf("got %d, want 3", got)
	}
}
