package proxyrecord

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 200) }

func stored(text string) *mvccpb.KeyValue {
	return &mvccpb.KeyValue{Key: []byte("berth/v1/proxy/blue"), Value: []byte(text), ModRevision: 7}
}

func TestVersion1Opens(t *testing.T) {
	got, err := Parse(stored(`{"version": 1, "users": ["a"], "prefix": "/blue/2", "quota": 9, "held": true, "revisions": {"start": 1, "base": 3, "oldest": 2},
		"away": {"proxy": "next:2379", "leftAt": 4, "handover": 5, "arrival": {"start": 6, "base": 8, "oldest": 7}}}`))
	want := Record{
		ID: "blue", Revision: 7, Version: 1, Users: []string{"a"}, Prefix: "/blue/2", Quota: 9, Held: true, Revisions: Revisions{Start: 1, Base: 3, Oldest: 2},
		Away: &Away{Proxy: "next:2379", LeftAt: 4, Handover: 5, Arrival: &Revisions{Start: 6, Base: 8, Oldest: 7}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if value, revision, _ := Original([]byte("berth:copy:1:\x00\x00\x00\x00\x00\x00\x01\x02data")); string(value) != "data" || revision != 258 {
		t.Errorf("a copied value opens as %q at %d", value, revision)
	}
}

func TestUnusableRecordsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 1, "prefix"`:              "is damaged",
		`{"version": 2, "prefix": "/blue/1"}`:  "has version 2",
		`{"version": 1}`:                       "not a prefix of this tenant",
		`{"version": 1, "prefix": "/green/1"}`: "not a prefix of this tenant",
	} {
		if _, err := Parse(stored(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestRevisionsRiseAndKeysKeepTheirsOverAnyMoves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var here Revisions
		value := rapid.SliceOfN(rapid.Byte(), 0, 12).Draw(t, "value")
		kv := &mvccpb.KeyValue{Value: value, CreateRevision: 1, ModRevision: 1}
		for range rapid.IntRange(1, 5).Draw(t, "moves") {
			lastChange := here.Start + rapid.Int64Range(1, 1e6).Draw(t, "until the last change")
			leftAt, start := lastChange+rapid.Int64Range(1, 1e6).Draw(t, "until the hold"), rapid.Int64Range(1, 1e12).Draw(t, "start")
			next := here.Next(lastChange, leftAt, start)
			here.Translate(kv)
			kv = &mvccpb.KeyValue{Value: Copy(kv), CreateRevision: start, ModRevision: start}

			// A watch may have been told of any revision that the old store reached, even some time after the move.
			told := here.Seen(lastChange + rapid.Int64Range(0, moveGap).Draw(t, "told"))
			if resumed, kept := next.Stored(told); resumed != start || !kept || next.Seen(start+1) <= told {
				t.Fatalf("after %d, %+v resumes at %d (%v)", told, next, resumed, kept)
			}
			if _, kept := next.Stored(here.Seen(lastChange - 1)); kept {
				t.Fatalf("%+v claims to have the last change of the old store", next)
			}
			if later, _ := next.Stored(next.Seen(start + 5)); later != start+5 {
				t.Fatalf("%+v turns %d into %d", next, start+5, later)
			}
			here = next
		}
		if here.Translate(kv); kv.ModRevision != 1 || !bytes.Equal(kv.Value, value) {
			t.Fatalf("the key has become %v", kv)
		}
	})
}

func TestRaisedRevisionsAreAboveAllThatWasSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		here := Revisions{Start: rapid.Int64Range(0, 1e15).Draw(t, "start"), Base: rapid.Int64Range(0, 1e15).Draw(t, "base")}
		present, floor := here.Start+rapid.Int64Range(0, 1e9).Draw(t, "since"), rapid.Int64Range(0, 1e18).Draw(t, "floor")
		raised, held := here.Raised(present, floor), max(floor, here.Seen(present))
		if _, kept := raised.Stored(held); kept || raised.Seen(present) <= held {
			t.Fatalf("%+v does not have a client with revision %d list again", raised, held)
		}
	})
}
