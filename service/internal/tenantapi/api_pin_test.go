//go:build apiserver

package tenantapi

import (
	"testing"

	"berth.dev/berth/service/internal/kube/apply"
)

func TestAPIPinKeepsAnotherReleasesObject(t *testing.T) {
	for name, c := range map[string]struct {
		was, now apply.Pin
		// edit is a patch, or "delete".
		edit, want string
		rendered   bool
	}{
		"same inputs":              {was: apply.Pin{Inputs: "a=1"}, now: apply.Pin{Inputs: "a=1 b=2"}, want: "earlier"},
		"other inputs":             {was: apply.Pin{Inputs: "a=1"}, now: apply.Pin{Inputs: "a=2"}, want: "wanted"},
		"adopted":                  {now: apply.Pin{Inputs: "a=1", Adopted: "a=1"}, want: "earlier"},
		"adopted, and added to":    {now: apply.Pin{Inputs: "a=1", Adopted: "a=1"}, edit: `{"data": {"more": "theirs"}}`, want: "earlier"},
		"adopted, and edited":      {now: apply.Pin{Inputs: "a=1", Adopted: "a=1"}, edit: `{"data": {"key": "theirs"}}`, want: "wanted", rendered: true},
		"adopted, and deleted":     {now: apply.Pin{Inputs: "a=1", Adopted: "a=1"}, edit: "delete", want: "wanted", rendered: true},
		"adopted for other inputs": {now: apply.Pin{Inputs: "a=2", Adopted: "a=1"}, want: "wanted", rendered: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			earlier, wanted := r.configMap("a"), r.configMap("a")
			earlier.Object["data"], earlier.Pin, wanted.Pin = map[string]any{"key": "earlier"}, c.was, c.now
			r.converge(r.set(earlier))
			r.restart()
			if c.edit == "delete" {
				succeed(t, admin.Delete(t.Context(), earlier.DeepCopy()))
			} else if c.edit != "" {
				r.edit(earlier, c.edit)
			}
			expect(t, c.rendered, r.converge(r.set(wanted)).Rendered)
			expect[any](t, c.want, r.live(wanted).Object["data"].(map[string]any)["key"])
		})
	}
}
