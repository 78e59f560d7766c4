// Package access asks the management cluster who a viewer of the shared page is, and what that viewer may list.
// Every failure of a review is an error, and never a right.
package access

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/cache"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	// Validity is how long an answer of the cluster is used.
	Validity = 20 * time.Second
	// knownFor is how long a token that was accepted is spared the limit on unknown ones, so that strangers cannot lock its viewer out.
	knownFor = time.Hour

	unknownPerSecond = 5
	unknownBurst     = 20
	maxTokenLen      = 16 << 10
	maxTokens        = 4096
	maxAnswers       = 1 << 17
	// A viewer can have only a part of the reviews that are under way.
	maxReviews, maxReviewsOfOne = 32, 8
)

var (
	// ErrRejected means that the cluster does not accept a token.
	ErrRejected = errors.New("the management cluster does not accept the token")
	// ErrBusy means that too many unknown tokens have been tried.
	ErrBusy = errors.New("too many unknown tokens")
)

// Cluster answers reviews.
type Cluster interface {
	PostPath(ctx context.Context, path string, object any) error
}

// Viewer is the user that a token stands for.
type Viewer struct {
	authenticationv1.UserInfo
	// digest covers all that an authorizer may decide by.
	digest   [sha256.Size]byte
	reviewed time.Time
}

// List is the right to list one of Berth's resources in a namespace or, without one, in the whole cluster.
type List struct{ Resource, Namespace string }

// Reviewer keeps the cluster's answers, and no token.
type Reviewer struct {
	cluster          Cluster
	viewers, answers *cache.LRUExpireCache
	unknown          *rate.Limiter
	reviews          *semaphore.Weighted
}

// NewReviewer returns a reviewer that knows nobody.
func NewReviewer(cluster Cluster) *Reviewer {
	return &Reviewer{
		cluster: cluster, viewers: cache.NewLRUExpireCache(maxTokens), answers: cache.NewLRUExpireCache(maxAnswers),
		unknown: rate.NewLimiter(unknownPerSecond, unknownBurst), reviews: semaphore.NewWeighted(maxReviews),
	}
}

// Identify returns the viewer of a bearer token.
func (r *Reviewer) Identify(ctx context.Context, token string) (Viewer, error) {
	if token == "" || len(token) > maxTokenLen {
		return Viewer{}, ErrRejected
	}
	key, asked := sha256.Sum256([]byte(token)), time.Now()
	if known, ok := r.viewers.Get(key); ok && asked.Sub(known.(Viewer).reviewed) < Validity {
		return known.(Viewer), nil
	} else if !ok && !r.unknown.Allow() {
		return Viewer{}, ErrBusy
	}
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if err := r.cluster.PostPath(ctx, "/apis/authentication.k8s.io/v1/tokenreviews", review); err != nil {
		return Viewer{}, err
	}
	if !review.Status.Authenticated {
		r.viewers.Remove(key)
		return Viewer{}, ErrRejected
	}
	text, _ := json.Marshal(review.Status.User) // It was read from JSON.
	viewer := Viewer{UserInfo: review.Status.User, digest: sha256.Sum256(text), reviewed: asked}
	r.viewers.Add(key, viewer, knownFor)
	return viewer, nil
}

type question struct {
	viewer [sha256.Size]byte
	right  List
}

// Allowed says for each right whether the viewer has it.
func (r *Reviewer) Allowed(ctx context.Context, viewer Viewer, rights ...List) ([]bool, error) {
	allowed := make([]bool, len(rights))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxReviewsOfOne)
	for i, right := range rights {
		if answer, ok := r.answers.Get(question{viewer.digest, right}); ok {
			allowed[i] = answer.(bool)
			continue
		}
		group.Go(func() (err error) {
			allowed[i], err = r.review(ctx, viewer, right)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return allowed, nil
}

func (r *Reviewer) review(ctx context.Context, viewer Viewer, right List) (bool, error) {
	if err := r.reviews.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer r.reviews.Release(1)
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: viewer.Username, UID: viewer.UID, Groups: viewer.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "list", Group: v1alpha1.GroupVersion.Group, Version: v1alpha1.GroupVersion.Version, Resource: right.Resource, Namespace: right.Namespace,
		},
	}}
	for name, values := range viewer.Extra {
		review.Spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	asked := time.Now()
	if err := r.cluster.PostPath(ctx, "/apis/authorization.k8s.io/v1/subjectaccessreviews", review); err != nil {
		return false, err
	}
	r.answers.Add(question{viewer.digest, right}, review.Status.Allowed, Validity-time.Since(asked))
	return review.Status.Allowed, nil
}
