package fleetpage

import (
	"context"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/cli/internal/fleetpage/access"
)

// visibleTo returns what the holder of a token may list. The page works out all counts from that.
// Errors name the server's own address and account, so none is passed on.
func visibleTo(ctx context.Context, reviewer *access.Reviewer, token string, all snapshot) (snapshot, error) {
	viewer, err := reviewer.Identify(ctx, token)
	if err != nil {
		return snapshot{}, err
	}
	part := snapshot{sections: map[string]section{}}
	if all.silence.Message != "" {
		part.silence = loss{"The management cluster does not answer.", all.silence.Since}
	}
	for _, k := range kinds {
		s := all.sections[k.section]
		if s.state != stateLive {
			s.message = "The page's server cannot follow " + k.plural() + "."
		}
		everywhere, err := reviewer.Allowed(ctx, viewer, access.List{Resource: k.resource()})
		switch {
		case err != nil || everywhere[0]:
		case k.namespaced:
			s.views, err = inAllowedNamespaces(ctx, reviewer, viewer, k, s.views)
		default:
			s = section{state: stateUnavailable, message: k.forbidden()}
		}
		if err != nil {
			return snapshot{}, err
		}
		part.sections[k.section] = s
	}
	return part, nil
}

func inAllowedNamespaces(
	ctx context.Context, reviewer *access.Reviewer, viewer access.Viewer, k kind, views map[string]json.RawMessage,
) (map[string]json.RawMessage, error) {
	rightTo := func(key string) access.List {
		namespace, _, _ := strings.Cut(key, "/")
		return access.List{Resource: k.resource(), Namespace: namespace}
	}
	needed := sets.New[access.List]()
	for key := range views {
		needed.Insert(rightTo(key))
	}
	rights := needed.UnsortedList()
	allowed, err := reviewer.Allowed(ctx, viewer, rights...)
	if err != nil {
		return nil, err
	}
	held := map[access.List]bool{}
	for i, right := range rights {
		held[right] = allowed[i]
	}
	visible := map[string]json.RawMessage{}
	for key, view := range views {
		if held[rightTo(key)] {
			visible[key] = view
		}
	}
	return visible, nil
}
