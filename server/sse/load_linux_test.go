package sse

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"testing"

	"selfrepair/internal/testkit"
)

func TestManyRunsShareNothingAndLeaveNothing(t *testing.T) {
	const projects, rounds = 50, 10
	t.Setenv("SELFREPAIR_SANDBOX", "off") // it would only add time, in other processes
	files := map[string]string{}
	for i := range projects {
		maps.Copy(files, project(fmt.Sprint(i), fmt.Sprintf("word%dx", i)))
	}
	words := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`word\d+x`).FindAllString(text, -1))))
	}
	model := testkit.StartModel().Use(t)
	c := serve(t, Options{Folders: []string{testkit.Folder(t, files)}})
	round := func() {
		// Each first asks for more source, and is held until all have, so that fifty conversations are open at once.
		asked := map[string]bool{}
		model.Respond(func(r testkit.Request) testkit.Reply {
			own := words(r.Text)
			if len(own) != 1 {
				t.Errorf("one request holds %v", own)
			} else if asked[own[0]] {
				return mend(own[0])
			}
			asked[own[0]] = true
			return testkit.Reply{Text: `{"search": "` + own[0] + `"}`}.Held()
		})
		var runs sync.WaitGroup
		for i := range projects {
			runs.Go(func() {
				r := c.send("POST", "/v1/repairs", fmt.Sprintf(`{"dir": "%d", "dryRun": true, "intent": "say word%dx"}`, i, i), "Accept", "text/event-stream")
				defer func() { _ = r.Body.Close() }()
				events := streamOf(r).rest()
				expect(t, events[len(events)-1].object(), "outcome", "fixed", "modelCalls", 2.0)
				if got := words(events[len(events)-1].data); !slices.Equal(got, []string{fmt.Sprintf("word%dx", i)}) {
					t.Errorf("run %d ended with %v", i, got)
				}
			})
		}
		for range projects {
			<-model.Holding
		}
		for range projects {
			model.Release()
		}
		runs.Wait()
		model.Forget()
	}
	type use struct{ goroutines, descriptors, kilobytes int }
	measure := func() use {
		http.DefaultClient.CloseIdleConnections()
		runtime.GC()
		runtime.GC() // pools take two
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return use{runtime.NumGoroutine(), len(must(os.ReadDir("/proc/self/fd"))), int(memory.HeapAlloc >> 10)}
	}
	c.object(404, "GET", "/v1/repairs/none", "")
	before := measure()
	round() // tables and caches that are made once
	before.kilobytes = measure().kilobytes
	for range rounds {
		round()
	}
	// Nothing tells of the last connections' end, so this looks until they have gone.
	after := measure()
	back := func() bool {
		return after.goroutines <= before.goroutines && after.descriptors <= before.descriptors && after.kilobytes <= before.kilobytes+500
	}
	for tries := 0; !back() && tries < 1000; tries++ {
		after = measure()
	}
	if t.Logf("before: %+v, after: %+v", before, after); !back() {
		t.Error("the runs left something behind")
	}
}
