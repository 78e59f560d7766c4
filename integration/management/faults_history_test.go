//go:build e2e

package management_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
)

// unanswered is the end of a write that failed. It may take effect at any later time, or never.
const unanswered = math.MaxInt64

// register is one ConfigMap that several clients read and overwrite. An operation's input is the value that it writes, or "" for a read.
type register struct {
	created    time.Time
	mutex      sync.Mutex
	operations []porcupine.Operation
}

// recordHistory has two clients use a register, until stop is called.
func recordHistory(t *testing.T, config *rest.Config) (stop func() []porcupine.Operation) {
	object := &corev1.ConfigMap{ObjectMeta: e2e.Named("default", "register")}
	_, err := e2e.Client(t, config).CoreV1().ConfigMaps("default").Create(t.Context(), object, metav1.CreateOptions{})
	e2e.Must(t, err)
	r := &register{created: time.Now()}
	ctx, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for range 2 {
		clients.Go(func() { r.use(ctx, t, config) })
	}
	t.Cleanup(clients.Wait)
	return func() []porcupine.Operation {
		cancel()
		clients.Wait()
		return r.operations
	}
}

func (r *register) use(ctx context.Context, t *testing.T, config *rest.Config) {
	api := e2e.Client(t, config)
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		request, value := api.CoreV1().RESTClient().Get(), ""
		if rand.Intn(2) == 0 {
			value = rand.String(16)
			request = api.CoreV1().RESTClient().Patch(types.MergePatchType).Body(fmt.Appendf(nil, `{"data": {"value": %q}}`, value))
		}
		var seen corev1.ConfigMap
		operation := porcupine.Operation{Input: value, Call: int64(time.Since(r.created))}
		err := request.Namespace("default").Resource("configmaps").Name("register").MaxRetries(0).Timeout(3 * time.Second).Do(ctx).Into(&seen)
		operation.Output, operation.Return = seen.Data["value"], int64(time.Since(r.created))
		if err != nil {
			api, operation.Return = e2e.Client(t, config), unanswered
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if err == nil || value != "" {
			r.operations = append(r.operations, operation)
		}
	}, 100*time.Millisecond, 4, false)
}

// linearizable leaves out the failed writes that nobody read. Each could be put last, and they would make the search exponential.
func linearizable(operations []porcupine.Operation) porcupine.CheckResult {
	read := sets.New[any]()
	for _, operation := range operations {
		if operation.Input == "" {
			read.Insert(operation.Output)
		}
	}
	model := porcupine.Model{Init: func() any { return "" }, Step: func(state, input, output any) (bool, any) {
		if input == "" {
			return output == state, state
		}
		return true, input
	}}
	unread := func(operation porcupine.Operation) bool {
		return operation.Return == unanswered && !read.Has(operation.Input)
	}
	return porcupine.CheckOperationsTimeout(model, slices.DeleteFunc(slices.Clone(operations), unread), 5*time.Minute)
}

func TestHistoryIsJudged(t *testing.T) {
	writes := []porcupine.Operation{{Input: "a", Call: 1, Return: 2}, {Input: "b", Call: 3, Return: 4}, {Input: "c", Call: 5, Return: unanswered}}
	for reads, want := range map[string]porcupine.CheckResult{"b b": porcupine.Ok, "b c": porcupine.Ok, "a": porcupine.Illegal, "c b": porcupine.Illegal} {
		history := slices.Clone(writes)
		for i, value := range strings.Fields(reads) {
			history = append(history, porcupine.Operation{Input: "", Output: value, Call: int64(10 + 2*i), Return: int64(11 + 2*i)})
		}
		e2e.Must(t, e2e.Same(want, linearizable(history)))
	}
}
