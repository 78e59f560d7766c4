package chain_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/pkg/chain"
)

func TestClassify(t *testing.T) {
	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"no class":           {io.EOF, "transient ReconcileError: EOF"},
		"masked":             {microerror.Mask(chain.Waiting("Slow", "at %w", io.EOF)), "waiting Slow: at EOF"},
		"wrapped":            {fmt.Errorf("reading: %w", chain.Invalid("Bad", "%w", io.EOF)), "invalid Bad: reading: EOF"},
		"the outermost wins": {chain.Transient("Down", "%w", chain.Invalid("Bad", "%w", io.EOF)), "transient Down: EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			got := chain.Classify(c.err)
			expect(t, c.want, fmt.Sprintf("%s %s: %s", got.Class, got.Reason, got))
			expect(t, true, errors.Is(got, io.EOF))
		})
	}
	if got := chain.Classify(nil); got != nil {
		t.Errorf("Classify(nil) = %v", got)
	}
}
