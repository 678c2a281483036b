package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/pkg/internal/dev/recordtest"
	"github.com/hotasm/hotasm/pkg/record"
	"github.com/hotasm/hotasm/pkg/report"
)

// prose joins the words of a report, so that it does not matter where lines wrap.
func prose(text string) string { return strings.Join(strings.Fields(text), " ") }

func wantAll(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(prose(text)) {
			t.Errorf("no %s in\n%s", pattern, text)
		}
	}
}

func TestNoViewRestsOnAMisplacedLine(t *testing.T) {
	loop := func(instruction string) string {
		body := strings.Repeat(instruction+" =200 A::f@1:8 *invokestatic_valueOf\nadd =20 A::f@20:9\n", 4)
		return recordtest.Stream(t, append(recordtest.Method(1, "A::f", "add\ntop: "+body+"jl top =120 A::f@30:9\nret"),
			&record.Inlining{PID: pid, CompileID: 1, Calls: []record.Call{{BCI: 1, Method: "java.lang.Long::valueOf", Inlined: true}}})...)
	}
	wantAll(t, mustAnnotate(t, loop("add"), nil), `Hottest 80.00% A::f \[doubtful line\] 100.00% a scalar loop of 9 instructions at A::f line 9`, `80.0% is marked .* says A::f line 8`)
	wantAll(t, mustAnnotate(t, loop("add"), func(o *report.Options) { o.Format = report.JSONL }), `"kind":"misplaced-lines"`)
	wantAll(t, mustAnnotate(t, loop("add"), func(o *report.Options) { o.Format = report.Collapsed }), `A::f;A::f \[doubtful line\] 800`)
	for _, by := range report.Views() {
		for _, row := range parseCSV(t, mustAnnotate(t, loop("add"), func(o *report.Options) { o.Format, o.By = report.CSV, by })) {
			if row["line"] == "8" && row["samples"] != "0" {
				t.Errorf("--by %s has %v", by, row)
			}
		}
	}
	if text := mustAnnotate(t, loop("call 0x9000"), nil); strings.Contains(text, "doubtful") {
		t.Errorf("real calls are doubted:\n%s", text)
	}
}

func TestALoopIsPlacedByTheBranchThatRepeatsIt(t *testing.T) {
	const inGuard, inF = " Guard::get@3:251 A::f@9:99\n", " A::f@9:32 Stub::run@4:165\n"
	for want, source := range map[string]string{
		"A::f line 99": "add\ntop: add =9" + inGuard + strings.Repeat("add"+inGuard, 9) + "back: add" + inGuard + "jl slow" + inGuard +
			"jl top A::f@20:99 *if_icmpge\nret\nslow: jl back" + inGuard + "ret",
		"A::f line 9":  "add\ntop: " + strings.Repeat("add =1 java.lang.Long::valueOf@3:1211 A::f@20:9\nadd A::f@1:8 *invokestatic_valueOf\n", 5) + "jl top A::f@1:8 *invokestatic_valueOf",
		"A::f line 32": "add\ntop: add =9" + inF + "add" + inF + "add\njl top Stub::run@4:165 *invokevirtual_f\nret",
	} {
		wantAll(t, mustAnnotate(t, recordtest.Stream(t, recordtest.Method(1, "Stub::run", source)...), nil), `loop of \d+ instructions at `+want)
	}
}

func TestTopHoldsForEveryTable(t *testing.T) {
	var source strings.Builder
	for line := range 40 {
		fmt.Fprintf(&source, "add =%d A::f@%d:%[2]d\n", 100-line, line+1)
	}
	text := mustAnnotate(t, recordtest.Stream(t, recordtest.Method(1, "A::f", source.String())...), func(o *report.Options) { o.Top = 30 })
	wantAll(t, text, `Hottest lines .* A::f line 30 [\d.% ]+ elsewhere`)
}

func TestSourcesThatDoNotFitAreSaid(t *testing.T) {
	const kotlin = "// Hot\npackage demo\n\nfun score() = 31\ninternal data class Point(val x: Int)\n"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "hot.kt"), []byte(kotlin), 0o600); err != nil {
		t.Fatal(err)
	}
	for scope, want := range map[string]string{
		"demo.HotKt::score@1:4":   `line 4 fun score\(\) = 31`,
		"demo.Point$A::get@1:5":   `line 5 internal data class`,
		"demo.HotKt::score@1:24":  `line 24 is past the end of .* Kotlin numbers`,
		"other.HotKt::score@1:24": `--source-path has no source for any of the hot methods, such as other.HotKt::score`,
	} {
		wantAll(t, mustAnnotate(t, recordtest.Stream(t, recordtest.Method(1, "A::f", "add =9 "+scope)...), func(o *report.Options) { o.SourcePath = []string{dir} }), want)
	}
}

func TestTheBusiestJVMComesFirst(t *testing.T) {
	var input string
	for i, samples := range []int{5, 20, 900, 10} {
		records := slices.Concat(recordtest.Method(1, "A::f", fmt.Sprint("add =", samples)), []record.Record{&record.JVM{PID: pid, Command: fmt.Sprint("Main", samples)}})
		input += strings.ReplaceAll(recordtest.Stream(t, records...), `"pid":7`, fmt.Sprintf(`"pid":7%d`, i))
	}
	wantAll(t, mustAnnotate(t, input, nil), `Command Main900 .*Command Main20 .*Command Main10 .*Command Main5 `)
}

func TestPageFaultsAreToldFromSystemCalls(t *testing.T) {
	for native, want := range map[bool]bool{false: true, true: false} {
		var s recordtest.Stacks
		caller := s.Call(s.Root("", false), recordtest.Compiled(1, 2, "A::f@1:3"))
		method := recordtest.Method(1, "A::f", "add =100 A::f@1:3\nret")
		method[0].(*record.Code).Native = native
		hits := recordtest.Stream(t, slices.Concat(s.Records, method, recordtest.Under(caller, 8, recordtest.Native(record.SourceKernel, "", "clear_page", 900)))...)
		if text := prose(mustAnnotate(t, hits, nil)); !strings.Contains(text, "90.0% is in the kernel") || strings.Contains(text, "page fault") != want {
			t.Errorf("under a method that is native (%t):\n%s", native, text)
		}
	}
}

func TestAnUnrolledCallIsNotMisplaced(t *testing.T) {
	for bciStep, want := range map[int]bool{0: false, 1: true} {
		var source strings.Builder
		for i := range 20 {
			fmt.Fprintf(&source, "add =50 A::f@1:8 *invokeinterface_area\nadd A::f@%d:9\n", 2+i*bciStep)
		}
		if text := mustAnnotate(t, recordtest.Stream(t, recordtest.Method(1, "A::f", source.String())...), nil); strings.Contains(text, "doubtful") != want {
			t.Errorf("want doubts to be %t:\n%s", want, text)
		}
	}
}
