package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func writing(name string, result error) func(string) error {
	return func(dir string) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, name), nil, 0o600), result)
	}
}

func TestEntry(t *testing.T) {
	tests := map[string]struct {
		earlier func(t *testing.T, root string)
		want    string
	}{
		"a whole entry is kept": {
			earlier: func(t *testing.T, _ string) { _, _ = Entry(t.Context(), "key", writing("first", nil)) },
			want:    "first",
		},
		"a failed fill is not trusted": {
			earlier: func(t *testing.T, _ string) { _, _ = Entry(t.Context(), "key", writing("first", os.ErrClosed)) },
			want:    "second",
		},
		"what a killed process left is not trusted": {
			earlier: func(t *testing.T, root string) {
				if err := errors.Join(os.MkdirAll(root+"/key.drafts/1/first", 0o700), writing("key.lock", nil)(root)); err != nil {
					t.Fatal(err)
				}
			},
			want: "second",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			t.Setenv("BERTH_CACHE", root)
			test.earlier(t, root)
			if _, err := Entry(t.Context(), "key", writing("second", nil)); err != nil {
				t.Fatal(err)
			}
			entries, _ := filepath.Glob(root + "/*")
			files, _ := filepath.Glob(root + "/*/*")
			if diff := cmp.Diff([]string{root + "/key", root + "/key/" + test.want}, append(entries, files...)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestConcurrentCallersShareOneFill(t *testing.T) {
	t.Setenv("BERTH_CACHE", t.TempDir())
	var fills atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			_, err := Entry(t.Context(), "key", func(string) error {
				fills.Add(1)
				time.Sleep(20 * time.Millisecond)
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := fills.Load(); got != 1 {
		t.Errorf("filled %d times, want 1", got)
	}
}

func TestLockGivesUpWithItsContext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	unlock, err := Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Lock(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("second Lock: %v, want the deadline", err)
	}
}
