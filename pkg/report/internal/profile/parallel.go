package profile

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// InOrder yields f of each item, in order. It works a few items ahead on the
// other cores, so memory stays small however many there are.
func InOrder[T, R any](items []T, f func(T) R) iter.Seq[R] { return inOrder(items, f, fewAhead) }

const fewAhead = 4

// inOrder lets each worker be so many items ahead.
func inOrder[T, R any](items []T, f func(T) R, ahead int) iter.Seq[R] {
	return func(yield func(R) bool) {
		workers := min(runtime.GOMAXPROCS(0), 8)
		results := make([]chan R, workers)
		stop := make(chan struct{})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(stop)
		for w := range results {
			results[w] = make(chan R, ahead)
			running.Go(func() {
				for i := w; i < len(items); i += workers {
					select {
					case results[w] <- f(items[i]):
					case <-stop:
						return
					}
				}
			})
		}
		for i := range items {
			if !yield(<-results[i%workers]) {
				return
			}
		}
	}
}

// A Pass is one walk over blocks that decodes each of them.
type Pass struct {
	Done  atomic.Int64
	Total int

	// Streaming reports whether the results are written to stdout as they come.
	Streaming bool
}

// decoding is InOrder for blocks, and tells [Options.Watch] how far it has come.
func decoding[R any](blocks []*Block, f func(*Block) R) iter.Seq[R] {
	return watched(blocks, f, false, fewAhead)
}

// Streaming is decoding for a caller that writes each result to stdout.
func Streaming[R any](blocks []*Block, f func(*Block) R) iter.Seq[R] {
	return watched(blocks, f, true, fewAhead)
}

// decodeStacks lets no worker wait for another, since the blocks keep their stacks anyway.
func decodeStacks(blocks []*Block) {
	for range watched(blocks, (*Block).Stacks, false, len(blocks)) {
	}
}

func watched[R any](blocks []*Block, f func(*Block) R, streaming bool, ahead int) iter.Seq[R] {
	return func(yield func(R) bool) {
		if len(blocks) == 0 {
			return
		}
		pass := &Pass{Total: len(blocks), Streaming: streaming}
		if watch := blocks[0].process.profile.opts.Watch; watch != nil {
			defer watch(pass)()
		}
		for result := range inOrder(blocks, f, ahead) {
			pass.Done.Add(1)
			if !yield(result) {
				return
			}
		}
	}
}
