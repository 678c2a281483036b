package poll

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/hotasm/hotasm/pkg/capture/internal/sampler"
	"github.com/hotasm/hotasm/pkg/record"
)

var (
	kernel32             = windows.NewLazySystemDLL("kernel32.dll")
	getThreadID          = kernel32.NewProc("GetThreadId")
	getThreadTimes       = kernel32.NewProc("GetThreadTimes")
	queryThreadCycleTime = kernel32.NewProc("QueryThreadCycleTime")
	getThreadDescription = windows.NewLazySystemDLL("kernelbase.dll").NewProc("GetThreadDescription") // from Server 2016

	ntdll           = windows.NewLazySystemDLL("ntdll.dll")
	ntGetNextThread = ntdll.NewProc("NtGetNextThread")
)

func probe() error { return nil }

func checkAccess(pid int) error {
	p, err := openProcess(pid, false)
	switch {
	case err == nil:
		defer p.close()
		// A process that has ended can be opened for as long as anyone holds it.
		const stillActive = 259
		var status uint32
		if windows.GetExitCodeProcess(p.handle, &status) != nil || status == stillActive {
			return nil
		}
	case errors.Is(err, windows.ERROR_ACCESS_DENIED):
		return denied(pid)
	}
	return noSuchProcess(pid)
}

func denied(pid int) error {
	return &sampler.Unavailable{
		Cause:  fmt.Sprintf("process %d is elevated, protected or another user's", pid),
		Remedy: "run xperf-capture as that user, or from an Administrator prompt",
	}
}

// whyRefused says why a thread cannot be stopped; nil if that is no loss.
func whyRefused(t *thread) error {
	if _, err := t.sys.cpuTime(); err != nil {
		return nil
	}
	return denied(t.pid)
}

type sysProcess struct {
	pid      int
	handle   windows.Handle
	attached bool
}

func openProcess(pid int, attached bool) (*sysProcess, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ, false, uint32(pid))
	return &sysProcess{pid: pid, handle: handle, attached: attached}, err
}

func (p *sysProcess) close() { windows.CloseHandle(p.handle) }

// share returns the process with a handle of its own.
func (p *sysProcess) share() *sysProcess {
	shared, self := *p, windows.CurrentProcess()
	if windows.DuplicateHandle(self, p.handle, self, &shared.handle, 0, false, windows.DUPLICATE_SAME_ACCESS) != nil {
		shared.handle = 0 // It then has no threads.
	}
	return &shared
}

// cpuTime is of no use here, since it moves in steps of 16 ms.
func (p *sysProcess) cpuTime() (cpu time.Duration, known bool) { return 0, false }

func (p *sysProcess) describe() (record.Process, bool) {
	var basic windows.PROCESS_BASIC_INFORMATION
	path := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(path))
	err := errors.Join(
		windows.NtQueryInformationProcess(p.handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil),
		windows.QueryFullProcessImageName(p.handle, 0, &path[0], &size))
	return record.Process{
		PID: record.PID(p.pid), Parent: record.PID(basic.InheritedFromUniqueProcessId),
		Name: filepath.Base(windows.UTF16ToString(path)), Command: p.commandLine(),
	}, err == nil
}

// commandLine is "" where the system does not tell it.
func (p *sysProcess) commandLine() string {
	answer := new(struct {
		text windows.NTUnicodeString
		room [windows.MAX_LONG_PATH]uint16
	})
	if windows.NtQueryInformationProcess(p.handle, windows.ProcessCommandLineInformation, unsafe.Pointer(answer), uint32(unsafe.Sizeof(*answer)), nil) != nil {
		return ""
	}
	return answer.text.String()
}

func (p *sysProcess) modules() []record.Module {
	const handleSize = uint32(unsafe.Sizeof(windows.Handle(0)))
	handles := make([]windows.Handle, 2048)
	var needed uint32
	if windows.EnumProcessModulesEx(p.handle, &handles[0], uint32(len(handles))*handleSize, &needed, windows.LIST_MODULES_ALL) != nil {
		return nil // it is still starting, or has ended
	}
	var modules []record.Module
	path := make([]uint16, windows.MAX_LONG_PATH)
	for _, h := range handles[:min(int(needed/handleSize), len(handles))] {
		var info windows.ModuleInfo
		if windows.GetModuleInformation(p.handle, h, &info, uint32(unsafe.Sizeof(info))) != nil ||
			windows.GetModuleFileNameEx(p.handle, h, &path[0], uint32(len(path))) != nil {
			continue
		}
		start := record.Addr(info.BaseOfDll)
		modules = append(modules, record.Module{PID: record.PID(p.pid), Path: windows.UTF16ToString(path), Start: start, End: start + record.Addr(info.SizeOfImage)})
	}
	return modules
}

// threadIDs walks this process's threads alone, where a Toolhelp snapshot would
// copy the whole machine's.
func (p *sysProcess) threadIDs() []int {
	var tids []int
	for previous := windows.Handle(0); ; {
		var next windows.Handle
		status, _, _ := ntGetNextThread.Call(uintptr(p.handle), uintptr(previous), windows.THREAD_QUERY_LIMITED_INFORMATION, 0, 0, uintptr(unsafe.Pointer(&next)))
		if previous != 0 {
			windows.CloseHandle(previous)
		}
		if status != 0 {
			return tids
		}
		tid, _, _ := getThreadID.Call(uintptr(next))
		tids, previous = append(tids, int(tid)), next
	}
}

func (t *sysThread) rest() {}

func (t *sysThread) name() string {
	var name *uint16
	if getThreadDescription.Find() == nil {
		getThreadDescription.Call(uintptr(t.handle), uintptr(unsafe.Pointer(&name)))
		defer windows.LocalFree(windows.Handle(unsafe.Pointer(name)))
	}
	return windows.UTF16PtrToString(name)
}

type sysThread struct {
	handle  windows.Handle
	process windows.Handle
	change  windows.Handle // see newStateChange; 0 if there is none
	cycles  uint64         // at the last look

	stackBase record.Addr // 0 until it has been read
}

func (p *sysProcess) openThread(tid int) (*sysThread, error) {
	const access = windows.SYNCHRONIZE | windows.THREAD_QUERY_LIMITED_INFORMATION | windows.THREAD_SUSPEND_RESUME | windows.THREAD_GET_CONTEXT | windows.THREAD_SET_INFORMATION
	handle, err := windows.OpenThread(access, false, uint32(tid))
	if err != nil {
		return nil, err
	}
	t := &sysThread{handle: handle, process: p.handle}
	if p.attached { // a process that we started dies with us anyway
		t.change = newStateChange(handle)
	}
	return t, nil
}

func (t *sysThread) close() {
	if t.change != 0 {
		windows.CloseHandle(t.change)
	}
	windows.CloseHandle(t.handle)
}

// cpuTime fails once the thread has ended.
func (t *sysThread) cpuTime() (time.Duration, error) {
	var created, ended, kernel, user int64 // FILETIMEs, which count 100 ns
	ok, _, err := getThreadTimes.Call(uintptr(t.handle), uintptr(unsafe.Pointer(&created)), uintptr(unsafe.Pointer(&ended)),
		uintptr(unsafe.Pointer(&kernel)), uintptr(unsafe.Pointer(&user)))
	if ok == 0 {
		return 0, err
	}
	if ended != 0 { // not defined for a live thread, so make sure
		if status, _ := windows.WaitForSingleObject(t.handle, 0); status == windows.WAIT_OBJECT_0 {
			return 0, windows.ERROR_INVALID_THREAD_ID
		}
	}
	return time.Duration(kernel+user) * 100, nil
}

// running reports whether the thread seems to run. CPU time moves in steps of
// 16 ms, so where there is a cycle count, that decides.
func (t *sysThread) running(sinceCPUTimeGrew time.Duration) bool {
	var cycles uint64
	if queryThreadCycleTime.Find() == nil {
		queryThreadCycleTime.Call(uintptr(t.handle), uintptr(unsafe.Pointer(&cycles)))
	}
	if cycles == 0 {
		return sinceCPUTimeGrew <= 16*time.Millisecond
	}
	grown := cycles - t.cycles
	t.cycles = cycles
	return grown > wakeCycles
}

// isReplaced is never so, since Windows does not reuse the id of a process that is held open.
func (*sysProcess) isReplaced() bool { return false }
