package node

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"k8s.io/apimachinery/pkg/util/wait"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/node/internal/program"
)

const (
	runtimeSocket = "unix:///run/containerd/containerd.sock"
	// imagesDir holds the archives that each node starts with.
	imagesDir = "/usr/share/berth/images"
	// stopSeconds is what containers get when the node stops. The node's own pod has ten more.
	stopSeconds = 20
)

// containerRuntime is a client of containerd.
type containerRuntime struct {
	cri.RuntimeServiceClient
	cri.ImageServiceClient
}

func dialRuntime() (containerRuntime, error) {
	retry := backoff.DefaultConfig
	retry.BaseDelay, retry.MaxDelay = 50*time.Millisecond, time.Second
	connection, err := grpc.NewClient(runtimeSocket, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retry, MinConnectTimeout: requestTimeout}))
	return containerRuntime{cri.NewRuntimeServiceClient(connection), cri.NewImageServiceClient(connection)}, err
}

// keepImages imports the node image's archives, and then closes imported.
// A kubelet that is short of disk space removes the pause image too, and no registry has that.
func (r containerRuntime) keepImages(ctx context.Context, imported chan<- struct{}) error {
	// This waits for containerd to start.
	if _, err := r.Version(ctx, &cri.VersionRequest{}, grpc.WaitForReady(true)); ctx.Err() != nil {
		return err
	}
	archives, err := filepath.Glob(imagesDir + "/*.tar")
	for _, archive := range archives {
		err = errors.Join(err, importImages(ctx, archive))
	}
	if err != nil {
		return err
	}
	close(imported)
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		status, err := r.ImageStatus(ctx, &cri.ImageStatusRequest{Image: &cri.ImageSpec{Image: nodeprotocol.PauseImage}})
		if err == nil && status.Image == nil {
			log.FromContext(ctx).Info("importing the pause image again", "error", importImages(ctx, imagesDir+"/pause.tar"))
		}
	}, 30*time.Second)
	return nil
}

func importImages(ctx context.Context, archive string) error {
	_, err := program.Run(ctx, "", "ctr", "--namespace=k8s.io", "images", "import", archive)
	return err
}

// stopContainers lets each container save its data. The end of the node would kill it.
func (r containerRuntime) stopContainers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, (stopSeconds+2)*time.Second)
	defer cancel()
	running := &cri.ContainerFilter{State: &cri.ContainerStateValue{State: cri.ContainerState_CONTAINER_RUNNING}}
	list, _ := r.ListContainers(ctx, &cri.ListContainersRequest{Filter: running}) // If containerd does not answer, nothing can be done for them.
	var group sync.WaitGroup
	for _, container := range list.GetContainers() {
		seconds, err := strconv.ParseInt(container.Annotations["io.kubernetes.pod.terminationGracePeriod"], 10, 64)
		if err != nil || seconds > stopSeconds {
			seconds = stopSeconds
		}
		group.Go(func() {
			_, _ = r.StopContainer(ctx, &cri.StopContainerRequest{ContainerId: container.Id, Timeout: seconds})
		})
	}
	group.Wait()
}
