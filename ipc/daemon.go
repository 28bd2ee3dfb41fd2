package ipc

import (
	"cmp"
	"errors"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"simplecode/internal/descriptors"
	"simplecode/internal/phrase"
)

// ErrRunning means that a daemon's lock is held: it runs, is starting or is ending.
var ErrRunning = phrase.Errorf("daemonRuns", "the daemon's lock is held")

const (
	maxLogBytes = 1 << 20
	// keptLogBytes is how much of its end a log keeps when it outgrows maxLogBytes.
	keptLogBytes = 512 << 10
)

// Installation is the directory that holds the three programs.
type Installation struct {
	Dir string
	// Build is when the daemons' programs were last written, or 0 if they are missing.
	Build int64
}

// Installed returns the installation of the running program, as it is on disk now.
func Installed() Installation {
	program, _ := os.Executable() // an empty Dir fails when a daemon is started from it
	return InstalledAt(filepath.Dir(resolveExisting(program)))
}

// InstalledAt returns the installation in dir.
func InstalledAt(dir string) Installation {
	found := Installation{Dir: dir}
	for _, name := range []string{"sc", "sc-worker"} {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			return Installation{Dir: dir}
		}
		found.Build = max(found.Build, info.ModTime().UnixMilli())
	}
	return found
}

// StartWorker starts a folder's worker, or fails with ErrRunning. Only the holder of the supervisor's lock may call it.
func (i Installation) StartWorker(paths Paths, folder string) (*exec.Cmd, error) {
	return i.startWorker(paths, folder, nil)
}

func (i Installation) startWorker(paths Paths, folder string, starter *os.File) (*exec.Cmd, error) {
	lock, err := TryLock(paths.WorkerLock(folder))
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := (WorkerRecord{Folder: folder}).Write(lock); err != nil {
		return nil, err
	}
	return Daemon{
		Program: filepath.Join(i.Dir, "sc-worker"), Args: []string{folder},
		Socket: paths.WorkerSocket(folder), Lock: lock, Log: paths.WorkerLog(folder), oneThread: true, starter: starter,
	}.Start(paths)
}

// supervisor describes the supervisor's process. Only the holder of its lock may call this.
//
// Its code is in sc-worker, whose pages it shares with the workers. It runs through a link named sc, so that ps
// shows `sc supervisor`, and so that killing the workers by name spares it and the keys that it holds for them.
func (i Installation) supervisor(paths Paths) (Daemon, error) {
	link, program := filepath.Join(paths.Run, "sc"), filepath.Join(i.Dir, "sc-worker")
	_, err := os.Stat(program)
	if err != nil {
		return Daemon{}, errNotSideBySide(err)
	}
	if now, _ := os.Readlink(link); now != program {
		err = errors.Join(os.RemoveAll(link), os.Symlink(program, link))
	}
	return Daemon{
		Program: link, Name: filepath.Join(i.Dir, "sc"), Args: []string{"supervisor"},
		Socket: paths.SupervisorSocket(), Log: paths.SupervisorLog(), oneThread: true,
	}, err
}

func errNotSideBySide(cause error) error {
	return phrase.Errorf("installSideBySide", "%w; sc, sc-worker and sc-tool must be installed side by side", cause)
}

// TryLock takes a daemon's lock, or fails with ErrRunning. Closing the file gives it up.
func TryLock(path string) (*os.File, error) {
	lock, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		lock.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrRunning
		}
		return nil, phrase.Errorf("cannotLock", "cannot lock %s: %w", path, err)
	}
	return lock, nil
}

// Daemon is a process to start in the background.
type Daemon struct {
	Program string
	// Name, if set, stands for Program in its command line.
	Name   string
	Args   []string
	Socket string
	Lock   *os.File
	Log    string

	// oneThread starts it with one thread for Go code. Each further one takes memory, and setting that later takes time.
	oneThread bool
	starter   *os.File // see InheritStarter
}

// Start binds the daemon's socket and hands it down with the lock, so that it can be
// dialled at once. The daemon keeps none of the caller's terminal, pipes or keys.
func (d Daemon) Start(paths Paths) (*exec.Cmd, error) {
	listener, err := Listen(d.Socket)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	if err := os.MkdirAll(filepath.Dir(d.Log), 0o700); err != nil {
		return nil, err
	}
	logFile, err := os.OpenFile(d.Log, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer logFile.Close()

	_ = descriptors.CloseOnExec() // at worst, the daemon holds a pipe of our caller's open
	cmd := exec.Command(d.Program, d.Args...)
	cmd.Args[0] = cmp.Or(d.Name, d.Program)
	cmd.Dir, cmd.Stderr, cmd.ExtraFiles = "/", logFile, []*os.File{socket, d.Lock}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{EnvHome + "=" + paths.Home}
	for _, name := range []string{"HOME", "PATH", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR", "GORACE"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if d.oneThread {
		cmd.Env = append(cmd.Env, envThreads+"=1")
	}
	if d.starter != nil {
		cmd.Env, cmd.ExtraFiles = append(cmd.Env, envStarter+"=1"), append(cmd.ExtraFiles, d.starter)
	}
	if err := cmd.Start(); err != nil {
		return nil, errNotSideBySide(err)
	}
	return cmd, nil
}

// The descriptors that a daemon inherits.
const socketFD, lockFD, starterFD = 3, 4, 5

// Variables that are for the daemon itself, and not for its children.
const envThreads, envStarter = "GOMAXPROCS", "SIMPLE_CODE_STARTER"

func checkInherited() error {
	if _, err := syscall.Getsockname(socketFD); err != nil {
		return NewError(CodeUsage, phrase.New("daemonStartsItself", "this daemon is started for you when it is needed; run `sc`"))
	}
	return nil
}

// BecomeSupervisor replaces a process that has inherited the supervisor's socket and lock. It returns only if that fails.
func BecomeSupervisor(paths Paths) error {
	if err := checkInherited(); err != nil {
		return err
	}
	daemon, err := Installed().supervisor(paths)
	if err != nil {
		return err
	}
	return syscall.Exec(daemon.Program, append([]string{daemon.Name}, daemon.Args...), append(os.Environ(), envThreads+"=1"))
}

// Inherit gives a daemon the socket and the lock that Daemon.Start handed down. It also caps the size of the log.
func Inherit() (listener net.Listener, lock *os.File, err error) {
	if err := checkInherited(); err != nil {
		return nil, nil, err
	}
	socket := os.NewFile(socketFD, "socket")
	defer socket.Close()
	listener, err = net.FileListener(socket)
	syscall.CloseOnExec(lockFD)
	os.Unsetenv(envThreads)
	log.SetOutput(cappedLog{os.Stderr})
	return listener, os.NewFile(lockFD, "lock"), err
}

// InheritStarter returns a worker's link to the client that has started it for a prompt, or nil. See Session.HeadStart.
func InheritStarter() *os.File {
	if os.Getenv(envStarter) == "" {
		return nil
	}
	os.Unsetenv(envStarter)
	syscall.CloseOnExec(starterFD)
	_ = syscall.SetNonblock(starterFD, true) // otherwise a read only ties up a thread
	return os.NewFile(starterFD, "starter")
}

// cappedLog drops the start of a log that has outgrown its limit.
type cappedLog struct{ *os.File }

func (l cappedLog) Write(line []byte) (int, error) {
	if info, err := l.Stat(); err == nil && info.Size() > maxLogBytes {
		newer := make([]byte, keptLogBytes)
		n, _ := l.ReadAt(newer, info.Size()-keptLogBytes)
		if l.Truncate(0) == nil {
			line = append(newer[:n], line...)
		}
	}
	return l.File.Write(line)
}
