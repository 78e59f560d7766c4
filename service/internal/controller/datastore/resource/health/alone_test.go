package health

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/testenv"
)

func TestADatabaseHasOneStore(t *testing.T) {
	first := &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "first"}}
	first.Status.Version, first.Status.Endpoints = "15", []string{"postgres://db:5432/one"}
	r := Resource{Config{Objects: testenv.NewCluster(t, first).Objects}}
	for database, want := range map[string]string{"one": "DataStore first already uses this database", "two": "<nil>"} {
		cc := dt.Pass(0)
		cc.Object.Spec.Postgres, cc.Object.Status = &v1alpha1.Postgres{}, v1alpha1.DataStoreStatus{Endpoints: []string{"postgres://db:5432/" + database}}
		testenv.Says(t, fmt.Sprint(r.checkAlone(t.Context(), cc)), want)
	}
}
