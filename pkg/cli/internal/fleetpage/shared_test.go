package fleetpage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
)

// simulatedCluster takes a user's name as that user's token.
type simulatedCluster struct {
	mutex sync.Mutex
	// rights are each user's, as resource/namespace.
	rights       map[string][]string
	fault        func(context.Context) error
	tokenReviews int
}

func (c *simulatedCluster) change(edit func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	edit()
}

func (c *simulatedCluster) PostPath(ctx context.Context, _ string, object any) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.fault != nil {
		return c.fault(ctx)
	}
	switch review := object.(type) {
	case *authenticationv1.TokenReview:
		c.tokenReviews++
		_, review.Status.Authenticated = c.rights[review.Spec.Token]
		review.Status.User.Username = review.Spec.Token
	case *authorizationv1.SubjectAccessReview:
		asked := review.Spec.ResourceAttributes
		review.Status.Allowed = asked.Verb == "list" && slices.Contains(c.rights[review.Spec.User], asked.Resource+"/"+asked.Namespace)
	}
	return nil
}

func liveSection(keys ...string) section {
	s := section{state: stateLive, views: map[string]json.RawMessage{}}
	for _, key := range keys {
		s.views[key] = []byte("1")
	}
	return s
}

func newSharedFleet() (*Shared, *simulatedCluster) {
	board := newBoard(scope{Server: "internal", Flags: " --kubeconfig internal"})
	board.set("tenants", liveSection("a/t", "ab/t", "b/t"))
	board.set("pools", liveSection("a/p", "b/p"))
	board.set("deleted", liveSection("a/d", "b/d"))
	board.set("stores", liveSection("s"))
	board.set("rollouts", liveSection("r"))
	cluster := &simulatedCluster{rights: map[string][]string{
		"nobody": nil,
		"ann":    {"tenantclusters/a", "tenantpools/a", "datastores/a", "fleetrollouts/a"},
		"bob":    {"tenantclusters/b", "deletedtenants/b", "datastores/"},
		"root":   {"tenantclusters/", "tenantpools/", "deletedtenants/", "datastores/", "fleetrollouts/"},
	}}
	return NewShared(board, cluster, func(error) {}), cluster
}

// watch keeps a page open for a time. It returns the status, and each frame that is no heartbeat as +key, -key or a refusal's status.
func watch(t *testing.T, page *Shared, authorization string, duration time.Duration) (status int, changes []string) {
	t.Helper()
	ctx, leave := context.WithTimeout(t.Context(), duration)
	defer leave()
	request, response := httptest.NewRequestWithContext(ctx, http.MethodGet, "/events", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	page.ServeHTTP(response, request)
	if strings.Contains(response.Body.String(), "internal") {
		t.Errorf("the stream gives the server's own affairs away: %s", response.Body)
	}
	for event := range strings.SplitSeq(strings.TrimSpace(response.Body.String()), "\n\n") {
		var f frame
		if err := json.Unmarshal([]byte(strings.TrimPrefix(event, "data: ")), &f); err != nil {
			t.Errorf("%q: %v", event, err)
		}
		var words []string
		for _, d := range f.Sections {
			for key := range maps.Keys(d.Put) {
				words = append(words, "+"+key)
			}
			for _, key := range d.Gone {
				words = append(words, "-"+key)
			}
		}
		if f.Refusal != nil {
			words = append(words, fmt.Sprint(f.Refusal.Status))
		}
		if slices.Sort(words); len(words) > 0 {
			changes = append(changes, strings.Join(words, " "))
		}
	}
	return response.Code, changes
}

func TestEachViewerSeesWhatTheTokenMayList(t *testing.T) {
	for authorization, want := range map[string][]any{
		"":                                      {401, []string{"401"}},
		"Basic root":                            {401, []string{"401"}},
		"Bearer stranger":                       {401, []string{"401"}},
		"Bearer " + strings.Repeat("x", 17<<10): {401, []string{"401"}},
		"Bearer nobody":                         {200, []string(nil)},
		"Bearer ann":                            {200, []string{"+a/p +a/t"}},
		"bearer bob":                            {200, []string{"+b/d +b/t +s"}},
		"Bearer root":                           {200, []string{"+a/d +a/p +a/t +ab/t +b/d +b/p +b/t +r +s"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			page, _ := newSharedFleet()
			status, changes := watch(t, page, authorization, time.Second)
			expect(t, want, []any{status, changes})
		})
	}
}

func TestAnOpenPageIsReviewedAgainWithin30Seconds(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*simulatedCluster, *Board)
		want   []string
	}{
		"a right is taken":  {func(c *simulatedCluster, _ *Board) { c.rights["ann"] = []string{"tenantpools/a"} }, []string{"-a/t"}},
		"a right is given":  {func(c *simulatedCluster, _ *Board) { c.rights["ann"] = append(c.rights["ann"], "tenantpools/b") }, []string{"+b/p"}},
		"the token expires": {func(c *simulatedCluster, _ *Board) { delete(c.rights, "ann") }, []string{"401"}},
		"reviews fail": {func(c *simulatedCluster, _ *Board) {
			c.fault = func(context.Context) error { return errors.New("internal") }
		}, []string{"503"}},
		"reviews hang": {func(c *simulatedCluster, _ *Board) {
			c.fault = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		}, []string{"503"}},
		"new namespaces appear": {func(_ *simulatedCluster, b *Board) { b.set("tenants", liveSection("a/t", "a/u", "c/t")) }, []string{"+a/u"}},
		"the server loses contact": {func(_ *simulatedCluster, b *Board) {
			b.set("tenants", section{state: stateLost, message: "internal", views: liveSection("a/t", "b/t").views})
			b.update(func(next *snapshot) { next.silence.Message = "internal" })
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				page, cluster := newSharedFleet()
				time.AfterFunc(time.Millisecond, func() { cluster.change(func() { c.change(cluster, page.board) }) })
				_, changes := watch(t, page, "Bearer ann", 30*time.Second)
				expect(t, append([]string{"+a/p +a/t"}, c.want...), changes)
			})
		})
	}
}

func TestStrangersCauseFewReviewsAndLockNoViewerOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page, cluster := newSharedFleet()
		watch(t, page, "Bearer ann", time.Second)
		time.Sleep(time.Minute)
		statuses := map[int]int{}
		for i := range 100 {
			status, _ := watch(t, page, fmt.Sprint("Bearer stranger-", i), time.Second)
			statuses[status]++
		}
		expect(t, map[int]int{401: 20, 429: 80}, statuses)
		expect(t, 1+20, cluster.tokenReviews)
		status, _ := watch(t, page, "Bearer ann", time.Second)
		expect(t, http.StatusOK, status)
	})
}

func TestOneViewerCannotTakeAllStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page, _ := newSharedFleet()
		var pages sync.WaitGroup
		for range maxStreamsOfOne {
			pages.Go(func() { watch(t, page, "Bearer ann", 5*time.Second) })
		}
		synctest.Wait()
		over, _ := watch(t, page, "Bearer ann", time.Second)
		other, _ := watch(t, page, "Bearer bob", time.Second)
		pages.Wait()
		later, _ := watch(t, page, "Bearer ann", time.Second)
		expect(t, []int{429, 200, 200}, []int{over, other, later})
	})
}
