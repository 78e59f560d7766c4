package logs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/cli/internal/kube"
)

// reopenAfter is the pause before a log that has ended is opened again, as its container may restart.
const reopenAfter = time.Second

// follower keeps one reader on each pod.
type follower struct {
	*printer

	// fail ends the command.
	fail    context.CancelCauseFunc
	readers sync.WaitGroup
	// gone has a channel for each pod that is being read, which is closed when the pod goes.
	gone map[types.UID]chan struct{}
	// begun counts the pods that have been read.
	begun int
}

// followPods ends without error when ctx does, since an interrupt is how it is meant to end.
func (p *printer) followPods(ctx context.Context, namespace string) error {
	following, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	f := &follower{printer: p, fail: fail, gone: map[types.UID]chan struct{}{}}
	first, said := true, ""
	for update := range p.cluster.Follow(following, kube.Query{Kind: kube.PodKind, Namespace: namespace, Labels: p.source.pods.AsSelector()}) {
		note := ""
		switch {
		case update.Final:
			fail(p.cluster.Explain(update.Err))
		case update.Err != nil:
			note = "Lost contact with the cluster; trying again."
		default:
			if f.take(following, update.Changes, first); len(f.gone) == 0 {
				note = fmt.Sprintf("No pod runs %s now. Waiting for one.", p.source.name)
			}
			first = false
		}
		if note != said && note != "" {
			p.say(note)
		}
		said = note
	}
	if f.readers.Wait(); ctx.Err() != nil {
		return nil
	}
	return context.Cause(following)
}

// take starts and ends readers. --tail holds for the pods of the first batch only, since all that a later one says is new.
func (f *follower) take(ctx context.Context, changes []kube.Change, first bool) {
	var starting []*corev1.Pod
	for _, change := range changes {
		pod, err := kube.Decode[corev1.Pod](change.Object)
		if err != nil {
			f.fail(err)
			return
		}
		if gone := f.gone[pod.UID]; gone != nil && change.Gone {
			close(gone)
			delete(f.gone, pod.UID)
		} else if gone == nil && !change.Gone && f.source.started(pod) {
			starting = append(starting, pod)
		}
	}
	f.begun += len(starting)
	f.prefixed.Store(f.begun > 1)
	for _, pod := range starting {
		gone := make(chan struct{})
		f.gone[pod.UID] = gone
		f.readers.Go(func() { f.followPod(ctx, &reader{printer: f.printer, pod: pod}, first && f.tail >= 0, gone) })
	}
}

// followPod reads an open log to its end even if the pod has gone, since the last lines matter most.
func (f *follower) followPod(ctx context.Context, r *reader, tail bool, gone <-chan struct{}) {
	for warned := false; ; {
		var err error
		if tail {
			err = r.printPresent(ctx)
			tail = err != nil && r.last.IsZero()
		}
		if err == nil {
			err = r.read(ctx, corev1.PodLogOptions{Follow: true}, r.printLine)
		}
		if errors.Is(err, errOutput) || apierrors.IsForbidden(err) {
			f.fail(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-gone:
			return
		case <-time.After(reopenAfter):
		}
		if err != nil && !warned {
			f.say("Warning: " + err.Error() + ". Trying again.")
		}
		warned = err != nil
	}
}
