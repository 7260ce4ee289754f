package sandbox

import "runtime/metrics"

const (
	// A result may be far larger than its text, so the heap itself is looked at: after this many bytes of new texts,
	// each with entrySize beside it.
	bytesPerLook = 64 << 10
	entrySize    = 256
	// A result that is not used lasts between one and two ages.
	jobsPerAge = 8
)

// memory is what a child keeps from job to job. Only the job's own goroutine uses it.
var memory struct {
	// jobs is 0 outside a child.
	jobs, added int
	maxHeap     int64
	tables      []interface{ age() }
}

type table[T any] struct {
	recent, earlier map[string]remembered[T]
	// byLength has some of the recent ones. It spares a long text the hashing, which reads all of it.
	byLength map[int]remembered[T]
}

// remembered has the copy of the text that the result may point into, so that no other is kept.
type remembered[T any] struct {
	text   string
	result T
}

func (t *table[T]) age() {
	t.earlier, t.recent, t.byLength = t.recent, map[string]remembered[T]{}, map[int]remembered[T]{}
}

// Remember returns compute with a cache, since most texts of a job come again in the next. compute must depend on
// nothing but the text, and nobody may change a result. Outside a child, nothing is cached.
// Call it only to initialise a package's variable.
func Remember[T any](compute func(text string) T) func(text string) T {
	t := &table[T]{}
	t.age()
	memory.tables = append(memory.tables, t)
	return func(text string) T {
		if !InChild() {
			return compute(text)
		}
		if entry, known := t.byLength[len(text)]; known && entry.text == text {
			return entry.result
		}
		entry, known := t.recent[text]
		if known {
			return entry.result
		}
		if entry, known = t.earlier[text]; !known {
			entry = remembered[T]{text, compute(text)}
			if memory.added += len(text) + entrySize; memory.added > bytesPerLook {
				forgetIfFull()
			}
		}
		t.recent[entry.text], t.byLength[len(text)] = entry, entry
		return entry.result
	}
}

// InChild reports whether this process runs jobs.
func InChild() bool { return memory.jobs > 0 }

// ageMemory runs before each job.
func ageMemory(limits Limits) {
	memory.jobs++
	memory.maxHeap = limits.Memory / 6
	forgetIfFull()
	if memory.jobs%jobsPerAge == 0 {
		ageTables()
	}
}

// forgetIfFull keeps results from filling the heap up to where the collector takes most of a job's time.
func forgetIfFull() {
	memory.added = 0
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if int64(live[0].Value.Uint64()) > memory.maxHeap {
		ageTables()
		ageTables()
	}
}

func ageTables() {
	for _, t := range memory.tables {
		t.age()
	}
}
