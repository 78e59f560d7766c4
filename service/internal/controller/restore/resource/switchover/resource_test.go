package switchover

import (
	"slices"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Records: w.Records, Stores: w.Stores})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func staged(w *rt.World) {
	w.Hold(rt.Away, v1alpha1.RestoreCopying)
	w.Adjust = func(cc *controllercontext.Context) { cc.Staged = true }
}

func TestEnsureCreated(t *testing.T) {
	switched := func(flags string, kept ...string) rt.Result {
		const hold = "hold undo [home/b/1] to [other/b/2]"
		return rt.Result{Wrote: v1alpha1.RestoreStarting, Changes: slices.Concat(
			rt.Lines("- "+hold, "- keyring home/b/1 v1.35.0 of b", "+ "+hold+flags), kept, rt.Lines("+ keyring other/b/2 v1.34.3 of b"),
		)}
	}
	const kept = "+ kept home/b/1 v1.35.0 Replaced"
	rt.Run(t, created, nil, map[string]rt.Case{
		"nothing is switched before the copy is whole":    {Given: func(w *rt.World) { w.Hold(rt.Away, v1alpha1.RestoreCopying) }},
		"store, prefix and version change in one write":   {Given: staged, Want: switched(" switched", kept)},
		"a store that is down may have the old data":      {Given: func(w *rt.World) { staged(w); w.Pool["home"].Down = true }, Want: switched(" switched", kept)},
		"a store that has lost it has nothing to keep":    {Given: func(w *rt.World) { staged(w); w.AddStore("home", 1) }, Want: switched(" switched")},
		"the spec of an absent tenant goes in that write": {Given: func(w *rt.World) { staged(w); w.Retain() }, Want: switched(" switched spec", kept)},
	})
}
