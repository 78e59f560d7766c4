package inside

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"

	"berth.dev/berth/pkg/cli/internal/terminal"
)

// maxExecOutput is how much of a command's words an error quotes.
const maxExecOutput = 1024

// Exec runs a command in a pod's only container. Its error quotes the start of what the command wrote to stderr.
func (c *Client) Exec(ctx context.Context, pod *corev1.Pod, stdin io.Reader, command ...string) error {
	request := c.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: command, Stdin: true, Stderr: true}, scheme.ParameterCodec)
	executor, err := remotecommand.NewWebSocketExecutor(c.config, http.MethodGet, request.URL().String())
	if err != nil {
		return err
	}
	var stderr start
	if err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: stdin, Stderr: &stderr}); err != nil {
		return errors.New(terminal.Line(strings.TrimSpace(stderr.String() + " " + err.Error())))
	}
	return nil
}

// start keeps the start of what is written to it. The stream may write on after a cancelled command has returned.
type start struct {
	mutex sync.Mutex
	text  []byte
}

func (s *start) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.text = append(s.text, data[:min(len(data), maxExecOutput-len(s.text))]...)
	return len(data), nil
}

func (s *start) String() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return string(s.text)
}
