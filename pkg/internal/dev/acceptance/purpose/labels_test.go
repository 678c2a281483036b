package purpose

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/pkg/internal/dev/testenv"
)

// Each kernel has the purposes of its one cause, and none of the others in telling.
var (
	telling = []string{"gc-barrier", "allocation", "lock"}
	causes  = map[string]struct{ purposes, iteration string }{
		"checked":     {"", `^\d+ elements? an iteration, scalar; \d+ range checks?(, \d+ spills?)?$`},
		"unchecked":   {"", `^\d+ elements an iteration, scalar; no checks or calls found$`},
		"vector":      {"", `^\d+ elements an iteration, \d+-bit; no checks or calls found$`},
		"cast":        {"", `\d type checks?`},
		"store":       {"gc-barrier", `\d store barriers?`},
		"escaping":    {"gc-barrier allocation", `\d store barriers?, \d allocations?`},
		"contained":   {"", `no checks or calls found`},
		"locked":      {"lock", `\d locks?`},
		"megamorphic": {"", `1 call`},
		"spilled":     {"", `; \d+ spills`},
		"zero":        {"gc-barrier allocation", `^$`}, // Clearing an array is no loop.
		"constant":    {"gc-barrier", `^$`},
	}
)

func TestALabelComesAndGoesWithItsCause(t *testing.T) {
	for _, jvm := range [][2]string{{"8", "memory"}, {"17", "memory"}, {"21", "memory"}, {"25", "memory"}, {"21", "log"}} {
		t.Run("JDK "+jvm[0]+" from "+jvm[1], func(t *testing.T) {
			// A loop is listed only if it was sampled, and megamorphic's leaves most of its time to the callees.
			names := append(slices.Sorted(maps.Keys(causes)), slices.Repeat([]string{"megamorphic"}, 7)...)
			r := kernels(t, jvm[0], jvm[1], "Kernels", "-XX:+UseG1GC", "60", names...)
			code, iterations := r.code("Kernels::*"), r.iterations()
			for kernel, want := range causes {
				for _, purpose := range telling {
					if got := hasPurpose(code[kernel], purpose); got != strings.Contains(want.purposes, purpose) {
						t.Errorf("%s has %s: %t", kernel, purpose, got)
					}
				}
				if !hasPurpose(code[kernel], "frame") || !hasPurpose(code[kernel], "safepoint-poll") {
					t.Errorf("%s lacks its frame or its poll", kernel)
				}
				if !regexp.MustCompile(want.iteration).MatchString(iterations[kernel]) {
					t.Errorf("an iteration of %s holds %q", kernel, iterations[kernel])
				}
			}
			operands := map[string][]string{
				"constant": {"object java.lang.String", "Kernels$Point.class"},
				"zero":     {"class int[]", "thread: TLAB top", "thread: TLAB end", "card table"},
				"cast":     {"class Kernels$Point", "to a trap: class_check"},
			}
			if jvm[1] == "memory" {
				operands["checked"] = []string{"field Kernels.index"}
			}
			for kernel, all := range operands {
				for _, want := range all {
					if !slices.ContainsFunc(code[kernel], func(in row) bool { return strings.TrimSuffix(in.Operands, "?") == want }) {
						t.Errorf("%s has no operand %q", kernel, want)
					}
				}
			}
			if jvm[1] == "memory" && strings.Contains(string(testenv.Read(t, filepath.Join(r.dir, "code.jsonl"))), "a secret") {
				t.Error("the records hold a String's text")
			}
			for kernel, intel := range r.code("Kernels::*", "--syntax", "intel") {
				for i, in := range intel {
					if att := code[kernel][i]; in.Purpose != att.Purpose || in.Operands != att.Operands {
						t.Errorf("%s depends on the syntax: %+v, and %+v", kernel, att, in)
					}
				}
			}
		})
	}
}

func TestEachCollectorHasItsBarriers(t *testing.T) {
	for _, c := range []struct{ jdk, code, flags, want string }{
		{"8", "memory", "-XX:+UseParallelGC", "store barrier"},
		{"25", "memory", "-XX:+UseSerialGC -XX:-UseCompressedOops", "store barrier"},
		{"17", "log", "-XX:+UseParallelGC", "store barrier"},
		{"17", "memory", "-XX:+UseZGC", "load barrier"},
		{"25", "memory", "-XX:+UseZGC -XX:+UseCompactObjectHeaders", "store barriers?, \\d+ load barrier"},
		{"25", "log", "-XX:+UseZGC", "store barriers?, \\d+ load barrier"},
		{"17", "memory", "-XX:+UseShenandoahGC", "store barrier"},
		{"25", "memory", "-XX:+UseShenandoahGC", "store barrier"},
		{"25", "memory", "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC", ""},
		{"21", "log", "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC", ""},
	} {
		t.Run("JDK "+c.jdk+" from "+c.code+" "+c.flags, func(t *testing.T) {
			r := kernels(t, c.jdk, c.code, "Kernels", c.flags, "60", "store", "unchecked")
			iterations := r.iterations()
			if !regexp.MustCompile(c.want).MatchString(iterations["store"]) || !strings.Contains(iterations["unchecked"], "no checks") {
				t.Errorf("store holds %q, and unchecked %q", iterations["store"], iterations["unchecked"])
			}
			if c.want != "" {
				return
			}
			for method, code := range r.code("*::*") {
				if hasPurpose(code, "gc-barrier") && code[0].Source == "c2" {
					t.Errorf("%s has a barrier", method)
				}
			}
		})
	}
}

func TestC1CodeIsLabelled(t *testing.T) {
	r := kernels(t, "21", "memory", "Kernels", "-XX:+UseG1GC -XX:+TieredCompilation -XX:TieredStopAtLevel=1", "60", "checked", "escaping", "bump")
	code, iterations := r.code("Kernels::*"), r.iterations()
	if !strings.Contains(iterations["checked"], "range check") || !strings.Contains(iterations["escaping"], "1 store barrier, 1 allocation") {
		t.Errorf("checked holds %q, and escaping %q", iterations["checked"], iterations["escaping"])
	}
	if !hasPurpose(code["bump"], "lock") || hasPurpose(code["escaping"], "lock") {
		t.Error("only bump has a lock")
	}
}

func TestClearingAnArrayIsAllocation(t *testing.T) {
	r := kernels(t, "21", "memory", "Kernels", "-XX:+UseSerialGC", "300", "zero")
	const view = `sample-map code.jsonl | asm-annotate --method Kernels::zero --by "$1"`
	if top := r.rows("purpose_row", view, "purpose")[0]; top.Purpose != "allocation" {
		t.Errorf("most samples are in %+v", top)
	}
	for _, loop := range r.rows("loop_row", view, "loop") {
		if loop.Vectors != "" {
			t.Errorf("it has the loop %+v", loop)
		}
	}
}
