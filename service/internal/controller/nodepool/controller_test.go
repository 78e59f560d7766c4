package nodepool

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/testenv"
)

func TestSlowTenantsHoldUpNoOtherPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		background := newJobs(t.Context(), func(types.NamespacedName) {})
		for i := range 100 {
			slow := types.NamespacedName{Namespace: fmt.Sprint("team-", i%10), Name: fmt.Sprint("slow-", i)}
			background.Run(slow, "round", func(ctx context.Context) (rounds.Results, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			})
		}
		ended := func() bool {
			quick := types.NamespacedName{Namespace: "team-0", Name: "quick"}
			_, ended := background.Run(quick, "round", func(context.Context) (rounds.Results, error) { return nil, nil })
			return ended
		}
		ended()
		synctest.Wait()
		testenv.Equal(t, "the quick pool's round has ended", true, ended())
	})
}
