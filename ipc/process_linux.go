package ipc

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

func peerOf(socket *net.UnixConn) (pid, uid int, err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0, 0, err
	}
	var peer *unix.Ucred
	var credErr error
	err = raw.Control(func(fd uintptr) {
		peer, credErr = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := errors.Join(err, credErr); err != nil {
		return 0, 0, err
	}
	return int(peer.Pid), int(peer.Uid), nil
}

// FindProcess describes a living process. A zombie counts as gone.
func FindProcess(pid int) (Process, error) {
	file, err := os.Open(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return Process{}, err
	}
	defer file.Close()
	// This runs for every process of the machine when a command is ended, so it reads and splits no more than it needs.
	const ppid, starttime = 4, 22
	var buffer [512]byte
	length, err := file.Read(buffer[:])
	if err != nil {
		return Process{}, err
	}
	stat := buffer[:length]
	// The program's name, in brackets, may hold spaces and brackets. The field after it is number 3 in proc(5).
	fields := bytes.SplitN(bytes.TrimSpace(stat[bytes.LastIndexByte(stat, ')')+1:]), []byte(" "), starttime-1)
	if len(fields) < starttime-1 || fields[0][0] == 'Z' || fields[0][0] == 'X' {
		return Process{}, os.ErrNotExist
	}
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(string(fields[number-3]), 10, 64)
		return value
	}
	return Process{PID: pid, Parent: int(field(ppid)), Start: field(starttime)}, nil
}

// ResidentBytes returns a process's resident memory, or 0 if it has gone.
func ResidentBytes(pid int) int64 {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident int64
	_, _ = fmt.Sscan(string(statm), &size, &resident)
	return resident * int64(os.Getpagesize())
}

// mayDescendFrom is false if other is the younger. Start times count from boot, so they never run backwards.
func (p Process) mayDescendFrom(other Process) bool { return other.Start <= p.Start }
