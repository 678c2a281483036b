package poll

import (
	"encoding/binary"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/hotasm/hotasm/pkg/capture/internal/unwind"
	"github.com/hotasm/hotasm/pkg/record"
)

// Windows' finest timers tick every half millisecond.
const maxFrequency = 1000

var (
	suspendThread       = kernel32.NewProc("SuspendThread")
	createWaitableTimer = kernel32.NewProc("CreateWaitableTimerExW")
	setWaitableTimer    = kernel32.NewProc("SetWaitableTimer")
	getThreadContext    = kernel32.NewProc("GetThreadContext")

	ntCreateThreadStateChange = ntdll.NewProc("NtCreateThreadStateChange")
	ntQueryInformationThread  = ntdll.NewProc("NtQueryInformationThread")
	ntChangeThreadState       = ntdll.NewProc("NtChangeThreadState")
)

// A stopper suspends one thread at a time, for as long as it takes to read its registers and its stack.
type stopper struct {
	sample func(*thread, unwind.Snapshot)
	timer  windows.Handle
	room   [contextSize + 16]byte // a CONTEXT must be aligned to 16 bytes
}

func newStopper(sample func(*thread, unwind.Snapshot)) *stopper { return &stopper{sample: sample} }

// session runs work ahead of the threads that it suspends, so that none of them
// waits while this one has lost its processor.
func (s *stopper) session(work func()) {
	runtime.LockOSThread() // for good: the thread ends with the goroutine
	const timeCritical = 15
	kernel32.NewProc("SetThreadPriority").Call(uintptr(windows.CurrentThread()), timeCritical)
	// Before Windows 10 1803 there is no such timer, and an ordinary one would be too coarse.
	const highResolution = 2
	timer, _, _ := createWaitableTimer.Call(0, 0, highResolution, windows.SYNCHRONIZE|windows.TIMER_MODIFY_STATE)
	s.timer = windows.Handle(timer)
	defer windows.CloseHandle(s.timer)
	work()
}

// waitUntil waits in the kernel, on this very thread. Go's own timers are run by
// threads of normal priority, which on busy cores may be long in coming.
func (s *stopper) waitUntil(deadline time.Time) {
	due := -int64(max(time.Until(deadline), time.Microsecond) / 100) // A negative time is relative, in steps of 100 ns.
	if set, _, _ := setWaitableTimer.Call(uintptr(s.timer), uintptr(unsafe.Pointer(&due)), 0, 0, 0, 0); set == 0 {
		time.Sleep(time.Until(deadline))
		return
	}
	windows.WaitForSingleObject(s.timer, windows.INFINITE)
}

func (s *stopper) tidy() {}

func (s *stopper) stop(t *thread) error {
	context := s.room[-uintptr(unsafe.Pointer(&s.room))&15:][:contextSize]
	binary.LittleEndian.PutUint32(context[contextFlagsAt:], contextControl)
	if err := t.sys.suspend(); err != nil {
		return err
	}
	defer t.sys.resume()
	ok, _, err := getThreadContext.Call(uintptr(t.sys.handle), uintptr(unsafe.Pointer(&context[0])))
	if ok == 0 {
		return err
	}
	s.sample(t, snapshotOf(context))
	return nil
}

// readStack returns how many bytes it has read. Windows reads all or nothing, so
// the read ends at the stack's base.
func (t *sysThread) readStack(_ int, sp record.Addr, into []byte) int {
	if t.stackBase == 0 {
		t.stackBase = t.findStackBase()
	}
	if sp < t.stackBase {
		into = into[:min(record.Addr(len(into)), t.stackBase-sp)]
	}
	if len(into) == 0 || windows.ReadProcessMemory(t.process, uintptr(sp), &into[0], uintptr(len(into)), nil) != nil {
		t.stackBase = 0 // A fiber brings a stack of its own.
		return 0
	}
	return len(into)
}

// findStackBase reads the thread's TEB, and returns 0 if it cannot. VirtualQueryEx would
// tell as much, but Wine has the target answer that, and one that is ending never does.
func (t *sysThread) findStackBase() (base record.Addr) {
	const basicInformation, stackBaseAt = 0, 8
	var info struct { // THREAD_BASIC_INFORMATION
		_   uintptr
		teb uintptr
		_   [4]uintptr
	}
	status, _, _ := ntQueryInformationThread.Call(uintptr(t.handle), basicInformation, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info), 0)
	if status != 0 || windows.ReadProcessMemory(t.process, info.teb+stackBaseAt, (*byte)(unsafe.Pointer(&base)), unsafe.Sizeof(base), nil) != nil {
		return 0
	}
	return base
}

// newStateChange returns an object through which a thread can be suspended such
// that Windows resumes it if this process dies. Before Windows 11 and Server
// 2022 there are none, and the result is 0.
func newStateChange(thread windows.Handle) (change windows.Handle) {
	if ntCreateThreadStateChange.Find() != nil || ntChangeThreadState.Find() != nil {
		return 0
	}
	if status, _, _ := ntCreateThreadStateChange.Call(uintptr(unsafe.Pointer(&change)), windows.MAXIMUM_ALLOWED, 0, uintptr(thread), 0); status != 0 {
		return 0
	}
	return change
}

// changeState reports whether the thread took on the state.
func (t *sysThread) changeState(state uintptr) bool {
	status, _, _ := ntChangeThreadState.Call(uintptr(t.change), uintptr(t.handle), state, 0, 0, 0)
	if status != 0 { // closing undoes a suspension; go on without the object
		windows.CloseHandle(t.change)
		t.change = 0
	}
	return status == 0
}

// The values of THREAD_STATE_CHANGE_TYPE.
const stateSuspend, stateResume = 0, 1

func (t *sysThread) suspend() error {
	if t.change != 0 && t.changeState(stateSuspend) {
		return nil
	}
	if count, _, err := suspendThread.Call(uintptr(t.handle)); int32(count) == -1 {
		return err
	}
	return nil
}

func (t *sysThread) resume() {
	if t.change != 0 {
		t.changeState(stateResume)
	} else {
		windows.ResumeThread(t.handle) // it fails only for a thread that has ended
	}
}
