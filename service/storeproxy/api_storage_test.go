//go:build apiserver

package storeproxy

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/api/apitesting"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/apis/example"
	examplev1 "k8s.io/apiserver/pkg/apis/example/v1"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	suite "k8s.io/apiserver/pkg/storage/testing"
	"k8s.io/apiserver/pkg/storage/value"
	"k8s.io/utils/clock"

	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

const valuePrefix = "test!"

// podStorage is an API server's own storage, for one tenant. It is also its transformer, so that the suite can exchange that.
type podStorage struct {
	storage.Interface
	client   *client
	store    *testStore
	id       string
	codec    runtime.Codec
	original *suite.PrefixTransformer
	current  atomic.Pointer[value.Transformer]
	lists    *suite.KubernetesRecorder
}

func (s *podStorage) TransformFromStorage(ctx context.Context, data []byte, dataCtx value.Context) ([]byte, bool, error) {
	return (*s.current.Load()).TransformFromStorage(ctx, data, dataCtx)
}

func (s *podStorage) TransformToStorage(ctx context.Context, data []byte, dataCtx value.Context) ([]byte, error) {
	return (*s.current.Load()).TransformToStorage(ctx, data, dataCtx)
}

func (s *podStorage) UpdatePrefixTransformer(modify suite.PrefixTransformerModifier) func() {
	before := s.current.Swap(new(modify(suite.NewPrefixTransformer([]byte(valuePrefix), false))))
	return func() { s.current.Store(before) }
}

func newPodStorage(t *testing.T, c *client, store *testStore, id string) *podStorage {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, metav1.SchemeGroupVersion)
	must(t, errors.Join(example.AddToScheme(scheme), examplev1.AddToScheme(scheme)))
	s := &podStorage{client: c, store: store, id: id, original: suite.NewPrefixTransformer([]byte(valuePrefix), false)}
	s.codec = apitesting.TestCodec(serializer.NewCodecFactory(scheme), examplev1.SchemeGroupVersion)
	s.current.Store(new(value.Transformer(s.original)))
	s.lists = suite.NewKubernetesRecorder(c.Kubernetes)
	c.Kubernetes = s.lists
	compactor := etcd3.NewCompactor(c.Client.Client, 0, clock.RealClock{}, nil)
	t.Cleanup(compactor.Stop)
	pods, err := etcd3.New(c.Client, compactor, s.codec, func() runtime.Object { return &example.Pod{} }, func() runtime.Object { return &example.PodList{} },
		c.prefix, "/pods/", schema.GroupResource{Resource: "pods"}, s, etcd3.LeaseManagerConfig{ReuseDurationSeconds: 1, MaxObjectCount: 1000},
		etcd3.NewDefaultDecoder(s.codec, storage.APIObjectVersioner{}), storage.APIObjectVersioner{})
	must(t, err)
	t.Cleanup(pods.Close)
	s.Interface = pods
	return s
}

func (s *podStorage) isStored(ctx context.Context, t *testing.T, key string) {
	found, err := s.store.admin.Get(ctx, s.client.prefix+key[1:])
	must(t, err)
	expect(t, 1, len(found.Kvs))
	_, err = runtime.Decode(s.codec, found.Kvs[0].Value[len(valuePrefix):])
	must(t, err)
}

// raiseRevision writes as a neighbour would.
func (s *podStorage) raiseRevision(ctx context.Context, t *testing.T) int64 {
	response, err := s.store.admin.Put(ctx, "neighbour", "")
	must(t, err)
	return s.store.record(t, s.id).Revisions.Seen(response.Header.Revision)
}

// compact does what the store and the operator do, since a tenant may not.
func (s *podStorage) compact(ctx context.Context, t *testing.T, resourceVersion string) {
	seen, err := strconv.ParseInt(resourceVersion, 10, 64)
	must(t, err)
	stored, _ := s.store.record(t, s.id).Revisions.Stored(seen)
	_, announceErr := s.store.admin.Put(ctx, etcd.CompactionKey, strconv.FormatInt(stored, 10))
	_, err = s.store.admin.Compact(ctx, stored)
	must(t, errors.Join(announceErr, err))
	eventually(t, func() error {
		if known := s.CompactRevision(); known != seen {
			return fmt.Errorf("the API server knows of a compaction at %d, not %d", known, seen)
		}
		return nil
	})
}

func (s *podStorage) decoded(t *testing.T, _, objects uint64) {
	expect(t, objects, s.original.GetReadsAndReset())
}

type storageCase func(context.Context, *testing.T, *podStorage)

func plain(run func(context.Context, *testing.T, storage.Interface)) storageCase {
	return func(ctx context.Context, t *testing.T, s *podStorage) { run(ctx, t, s) }
}

func transforming(run func(context.Context, *testing.T, suite.InterfaceWithPrefixTransformer)) storageCase {
	return func(ctx context.Context, t *testing.T, s *podStorage) { run(ctx, t, s) }
}

func compacting(run func(context.Context, *testing.T, storage.Interface, suite.Compaction)) storageCase {
	return func(ctx context.Context, t *testing.T, s *podStorage) { run(ctx, t, s, s.compact) }
}

func counting(run func(context.Context, *testing.T, storage.Interface, suite.CallsValidation)) storageCase {
	return func(ctx context.Context, t *testing.T, s *podStorage) { run(ctx, t, s, s.decoded) }
}

// storageCases are those that upstream runs against etcd, except six about objects that do not decode. Those test the API server alone.
var storageCases = map[string]storageCase{
	"CreateWithTTL":                     plain(suite.RunTestCreateWithTTL),
	"CreateWithKeyExist":                plain(suite.RunTestCreateWithKeyExist),
	"Get":                               plain(suite.RunTestGet),
	"UnconditionalDelete":               plain(suite.RunTestUnconditionalDelete),
	"ConditionalDelete":                 plain(suite.RunTestConditionalDelete),
	"DeleteWithSuggestion":              plain(suite.RunTestDeleteWithSuggestion),
	"DeleteWithSuggestionAndConflict":   plain(suite.RunTestDeleteWithSuggestionAndConflict),
	"DeleteWithConflict":                plain(suite.RunTestDeleteWithConflict),
	"DeleteWithSuggestionOfDeleted":     plain(suite.RunTestDeleteWithSuggestionOfDeletedObject),
	"ValidateDeletionWithSuggestion":    plain(suite.RunTestValidateDeletionWithSuggestion),
	"ValidateDeletionOnlySuggestion":    plain(suite.RunTestValidateDeletionWithOnlySuggestionValid),
	"PreconditionalDelete":              plain(suite.RunTestPreconditionalDeleteWithSuggestion),
	"PreconditionalDeleteSuggestion":    plain(suite.RunTestPreconditionalDeleteWithOnlySuggestionPass),
	"GetListRecursivePrefix":            plain(suite.RunTestGetListRecursivePrefix),
	"ListPaging":                        plain(suite.RunTestListPaging),
	"NamespaceScopedList":               plain(suite.RunTestNamespaceScopedList),
	"KeySchema":                         plain(suite.RunTestKeySchema),
	"GuaranteedUpdateWithTTL":           plain(suite.RunTestGuaranteedUpdateWithTTL),
	"GuaranteedUpdateWithConflict":      plain(suite.RunTestGuaranteedUpdateWithConflict),
	"GuaranteedUpdateWithSuggestion":    plain(suite.RunTestGuaranteedUpdateWithSuggestionAndConflict),
	"Watch":                             plain(suite.RunTestWatch),
	"ClusterScopedWatch":                plain(suite.RunTestClusterScopedWatch),
	"NamespaceScopedWatch":              plain(suite.RunTestNamespaceScopedWatch),
	"DeleteTriggerWatch":                plain(suite.RunTestDeleteTriggerWatch),
	"WatchFromNonZero":                  plain(suite.RunTestWatchFromNonZero),
	"DelayedWatchDelivery":              plain(suite.RunTestDelayedWatchDelivery),
	"WatchContextCancel":                plain(suite.RunTestWatchContextCancel),
	"WatcherTimeout":                    plain(suite.RunTestWatcherTimeout),
	"WatchDeleteEventHasLatestRV":       plain(suite.RunTestWatchDeleteEventObjectHaveLatestRV),
	"WatchInitializationSignal":         plain(suite.RunTestWatchInitializationSignal),
	"SendInitialEventsCompatibility":    plain(suite.RunSendInitialEventsBackwardCompatibility),
	"WatchSemantics":                    plain(suite.RunWatchSemantics),
	"WatchSemanticInitialEvents":        plain(suite.RunWatchSemanticInitialEventsExtended),
	"WatchListMatchSingle":              plain(suite.RunWatchListMatchSingle),
	"GuaranteedUpdateChecksStoredData":  transforming(suite.RunTestGuaranteedUpdateChecksStoredData),
	"TransformationFailure":             transforming(suite.RunTestTransformationFailure),
	"ListResourceVersionMatch":          transforming(suite.RunTestListResourceVersionMatch),
	"WatchError":                        transforming(suite.RunTestWatchError),
	"WatchErrorIsBlockingFurtherEvents": transforming(suite.RunWatchErrorIsBlockingFurtherEvents),
	"ListInconsistentContinuation":      compacting(suite.RunTestListInconsistentContinuation),
	"WatchFromZero":                     compacting(suite.RunTestWatchFromZero),
	"ListContinuation":                  counting(suite.RunTestListContinuation),
	"ListPaginationRareObject":          counting(suite.RunTestListPaginationRareObject),
	"ListContinuationWithFilter":        counting(suite.RunTestListContinuationWithFilter),

	"Create": func(ctx context.Context, t *testing.T, s *podStorage) { suite.RunTestCreate(ctx, t, s, s.isStored) },
	"GuaranteedUpdate": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunTestGuaranteedUpdate(ctx, t, s, s.isStored)
	},
	"List": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunTestList(ctx, t, s, s.compact, false, s.lists)
	},
	"Stats": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunTestStats(ctx, t, s, s.codec, s, false)
	},
	"ConsistentList": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunTestConsistentList(ctx, t, s, s.raiseRevision, false, true, false)
	},
	"GetListNonRecursive": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunTestGetListNonRecursive(ctx, t, s.raiseRevision, s)
	},
	"CompactRevision": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunTestCompactRevision(ctx, t, s, s.raiseRevision, s.compact)
	},
	"ProgressNotify": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunOptionalTestProgressNotify(ctx, t, s, s.raiseRevision)
	},
	"WatchBookmarks": func(ctx context.Context, t *testing.T, s *podStorage) {
		suite.RunTestWatchDispatchBookmarkEvents(ctx, t, s, false)
	},
}

// TestAPIStorageSuite runs k8s.io/apiserver's tests of a store. A moved tenant still talks to its first store's proxy.
func TestAPIStorageSuite(t *testing.T) { onEachBackend(t, storageSuite) }

func storageSuite(t *testing.T, start func(testing.TB) *testStore) {
	for _, moved := range []bool{false, true} {
		for name, run := range storageCases {
			t.Run(fmt.Sprintf("moved=%v/%s", moved, name), func(t *testing.T) {
				store := start(t)
				c := store.add(t, "blue", ampleQuota)
				if first := store; moved {
					store = start(t)
					moveTenant(t, "blue", first, store)
					// Two cases watch from revision 1, as only a new store allows. This tenant has left no history behind.
					store.edit(t, "blue", func(r *proxyrecord.Record) { r.Revisions.Oldest = 0 })
				}
				run(t.Context(), t, newPodStorage(t, c, store, "blue"))
			})
		}
	}
}
