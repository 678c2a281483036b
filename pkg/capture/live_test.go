package capture

import (
	"os"
	"runtime"
	"testing"
)

func TestACommandThatCannotRunLeavesNoDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	script := "gradlew"
	if runtime.GOOS == "windows" {
		script += ".bat"
	}
	os.WriteFile(script, nil, 0o700)
	os.WriteFile("perf.data", nil, 0o600)
	for program, advice := range map[string]string{
		"gradlew":           "write ." + string(os.PathSeparator) + "gradlew",
		"app.jar":           "write java -jar app.jar",
		"Hot.java":          "write java Hot.java",
		"perf.data":         "use --from perf.data",
		"java -jar app.war": "as separate words",
		"no-such-program":   "it is not on PATH; install it",
	} {
		run(t, Options{Command: []string{program}, Code: FromLog}, "").want(t, 1, advice)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 2 {
		t.Errorf("the directory holds %v", entries)
	}
}
