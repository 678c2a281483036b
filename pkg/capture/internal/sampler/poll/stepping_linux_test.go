package poll

import (
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/pkg/capture/internal/unwind"
	"github.com/hotasm/hotasm/pkg/internal/dev/stacktest"
	"github.com/hotasm/hotasm/pkg/internal/dev/testenv"
	"github.com/hotasm/hotasm/pkg/internal/os/procfs"
	"github.com/hotasm/hotasm/pkg/proc"
	"github.com/hotasm/hotasm/pkg/record"
)

// step calls visit at each of the next instructions of a thread. Samples seldom
// fall on the few instructions that build or remove a frame, and this meets them all.
func step(t *testing.T, tid, instructions int, visit func(*unwind.Snapshot)) {
	if err := unix.PtraceSeize(tid); err != nil {
		testenv.Lacks(t, "a thread cannot be traced here: %v", err)
	}
	unix.PtraceInterrupt(tid)
	stack := make([]byte, 64<<10)
	for {
		var status unix.WaitStatus
		if _, err := unix.Wait4(tid, &status, unix.WALL, nil); err == unix.EINTR {
			continue
		} else if err != nil || !status.Stopped() {
			t.Fatal("the thread has ended: ", err)
		}
		signal := status.StopSignal()
		if signal == unix.SIGTRAP {
			signal = 0
		}
		instructions--
		if s, _, ok := registers(tid); ok {
			if savesFlags(tid, s.PC) {
				instructions = 0
			}
			s.Stack = stack[:new(sysThread).readStack(tid, s.SP, stack)]
			visit(&s)
		}
		if instructions == 0 {
			detach(tid, int32(signal))
			return
		}
		unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_SINGLESTEP, uintptr(tid), 0, uintptr(signal), 0, 0)
	}
}

// savesFlags reports whether a pushf is at pc. Stepped, it would save the trap flag,
// and the JVM would die of SIGTRAP when it took that back.
func savesFlags(tid int, pc record.Addr) bool {
	const pushf = 0x9c
	var opcode [1]byte
	new(sysThread).readStack(tid, pc, opcode[:])
	return runtime.GOARCH == "amd64" && opcode[0] == pushf
}

// startStacks returns the process and the thread that runs the program's loop.
func startStacks(t *testing.T, jdk string, args ...string) (pid, tid int) {
	java, err := proc.Start(proc.Spec{Args: slices.Concat([]string{testenv.Java(t, jdk)}, args, []string{"Stacks", "600", "3"})})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { java.Wait(t.Context()) })
	for end := time.Now().Add(5 * time.Minute); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		for _, tid := range procfs.Threads(java.PID()) {
			if status, _ := procfs.ReadStatus(tid); status.Name == "Thread-0" {
				return java.PID(), tid
			}
		}
	}
	t.Fatal("the program's thread did not start")
	return 0, 0
}

func TestAStackIsRightAtEveryInstruction(t *testing.T) {
	testenv.Slow(t)
	classes := stacktest.Compile(t)
	runs, stops := [][2]string{{"17", "-Xint"}, {"21", "-XX:-Inline"}, {"25", "-XX:CompileCommand=exclude,Stacks$*::apply"}, {"25", "-XX:TieredStopAtLevel=3"}}, 120
	if runtime.GOARCH == "arm64" {
		// It is mostly emulated, and so slow. This option signs the return addresses of Java code.
		runs[1][1], stops = runs[1][1]+" -XX:UseBranchProtection=pac-ret", 25
	}
	for _, run := range runs {
		t.Run(run[0]+run[1], func(t *testing.T) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			pid, tid := startStacks(t, run[0], append(strings.Fields(run[1]), "-cp", classes)...)
			var tree stacktest.Tree
			u := unwind.New(tree.Add)
			defer u.Close()
			var stacks []stacktest.Stack
			addrs, random := make(map[record.Addr]bool), rand.New(rand.NewPCG(1, 2))
			for range stops {
				time.Sleep(10 * time.Millisecond)
				u.Advance()
				step(t, tid, 200, func(s *unwind.Snapshot) {
					sample := &record.Sample{PID: record.PID(pid), TID: record.TID(tid), Addr: s.PC}
					id, _ := u.Stack(sample, s)
					stacks, addrs[s.PC] = append(stacks, tree.Stack(id)), true
					if _, err := stacks[len(stacks)-1].Check(3); err != nil {
						t.Errorf("at %v: %v", s.PC, err)
					}
					if random.IntN(20) == 0 {
						walkNonsense(t, u, sample, s, random)
					}
				})
			}
			cuts := stacktest.Cuts(stacks)
			t.Logf("%d stacks at %d addresses; cut: %v", len(stacks), len(addrs), cuts)
			// One stop within a deoptimisation cuts all of its stacks.
			if cuts[""] < len(stacks)*(stops-6)/stops {
				t.Error("too few stacks are whole")
			}
		})
	}
}

// walkNonsense walks a real stack whose words have been shuffled, so that it is full
// of addresses that mean something, and then one of random bytes.
func walkNonsense(t *testing.T, u *unwind.Unwinder, sample *record.Sample, s *unwind.Snapshot, random *rand.Rand) {
	words := min(len(s.Stack)/8, 400)
	for range words / 8 {
		copy(s.Stack[8*random.IntN(words):][:8], s.Stack[8*random.IntN(words):])
	}
	u.Stack(sample, s)
	for i := range words {
		binary.LittleEndian.PutUint64(s.Stack[8*i:], random.Uint64())
	}
	s.Stack = s.Stack[:8*words]
	if _, cut := u.Stack(sample, s); cut == "" {
		t.Errorf("random memory gave a whole stack at %v", s.PC)
	}
}
