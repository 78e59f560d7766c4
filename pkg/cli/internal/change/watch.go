package change

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

const (
	// hintAfter is how long a change may stay unseen before the user is told.
	hintAfter     = 15 * time.Second
	unseenMessage = "Berth's operator has not acted on this yet, and may not be running. Check it with: "
)

// watch follows one object until its judge is content.
type watch[T any] struct {
	*Command
	cluster *kube.Cluster
	kind    schema.GroupVersionKind
	object  metav1.Object
	judge   Judge[T]
	// from, if set, is the object as it was a moment ago.
	from *unstructured.Unstructured
	// goal completes "waiting for …".
	goal string
	// interrupted and late say what to do after an interrupt and after a timeout. They may be empty.
	interrupted, late string

	state *T
	step  Step
	// lost is why the object cannot be watched at present.
	lost  error
	shown string
}

func (w *watch[T]) run(ctx context.Context, hintAfter time.Duration) (*T, error) {
	following, stop := context.WithCancel(ctx)
	defer stop()
	updates := w.follow(following)
	hint := time.After(hintAfter)
	var deadline <-chan time.Time
	if w.Timeout > 0 {
		deadline = time.After(w.Timeout)
	}

	overdue := false
	for {
		select {
		case update, ok := <-updates:
			if !ok {
				return nil, errors.New(strings.TrimSuffix("interrupted while waiting for "+w.goal+"; "+w.interrupted, "; "))
			}
			if err := w.take(update); err != nil {
				return nil, err
			}
			if w.step.Done {
				return w.state, nil
			}
		case <-hint:
			overdue = true
		case <-deadline:
			return nil, w.timedOut()
		}
		if overdue && w.step.Unseen && w.lost == nil {
			overdue = false
			w.show(unseenMessage + w.cluster.Berth("check"))
		}
	}
}

func (w *watch[T]) follow(ctx context.Context) <-chan kube.Update {
	if w.from != nil {
		return w.cluster.FollowFrom(ctx, w.from)
	}
	return w.cluster.Follow(ctx, kube.Query{Kind: w.kind, Namespace: w.object.GetNamespace(), Name: w.object.GetName()})
}

func (w *watch[T]) take(update kube.Update) error {
	if update.Final {
		return fmt.Errorf("the change is made, but cannot be waited for: %w", w.cluster.Explain(update.Err))
	}
	if update.Err != nil {
		if w.lost == nil {
			w.show("Lost contact with the cluster; trying again.")
		}
		w.lost = update.Err
		return nil
	}
	w.lost = nil

	var err error
	for _, change := range update.Changes {
		if change.Object.GetUID() != w.object.GetUID() {
			continue
		}
		if change.Gone {
			w.state = nil
		} else if w.state, err = kube.Decode[T](change.Object); err != nil {
			return err
		}
	}
	if w.step, err = w.judge(w.state); err != nil {
		return err
	}
	w.show(w.step.Message)
	return nil
}

func (w *watch[T]) show(message string) {
	if message = terminal.Line(message); message != "" && message != w.shown {
		w.shown = message
		w.Sayf("  %s", message)
	}
}

func (w *watch[T]) timedOut() error {
	problem := fmt.Sprintf("timed out after %s waiting for %s", w.Timeout, w.goal)
	if w.step.Message != "" {
		problem += ": " + terminal.Line(w.step.Message)
	}
	next := w.late
	switch {
	case w.lost != nil:
		next = "Contact was lost: " + w.cluster.Explain(w.lost).Error()
	case w.step.Unseen:
		next = unseenMessage + w.cluster.Berth("check")
	}
	return errors.New(strings.TrimSpace(problem + "\n" + next))
}
