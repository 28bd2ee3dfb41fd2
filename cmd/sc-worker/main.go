// Command sc-worker is the daemons. Other programs of SimpleCode start it; people do not.
//
//	sc-worker FOLDER        runs the folder's agent
//	sc-worker supervisor    is the supervisor, which ps shows as `sc supervisor`
//	sc-worker keeper        is the parent of the agent's commands, and outlives the worker
//	sc-worker reap FOLDER   ends the jobs of a worker that has gone
//	sc-worker read FOLDER … answers sc memory in a read-only folder
//	sc-worker probe …       asks a provider a question for sc init or sc doctor
package main

import (
	"context"
	"log"
	"os"
	"runtime"

	"simplecode/ipc"
	"simplecode/shellexec"
	"simplecode/worker"
)

// maxKeeperThreads is low because a keeper mostly waits, and each thread costs memory in every job.
const maxKeeperThreads = 4

func main() {
	if len(os.Args) > 1 && os.Args[1] == "keeper" {
		runtime.GOMAXPROCS(min(runtime.NumCPU(), maxKeeperThreads))
		os.Exit(shellexec.Keep())
	}
	if len(os.Args) > 2 && os.Args[1] == "read" {
		os.Exit(readMemory(os.Args[2], os.Args[3:]))
	}
	if err := serve(os.Args[1:]); err != nil {
		log.Fatal("sc-worker: ", err)
	}
}

func serve(args []string) error {
	if len(args) == 2 && args[0] == "probe" {
		return worker.Probe(context.Background(), args[1], os.Stdin, os.Stdout)
	}
	paths, err := ipc.DefaultPaths()
	if err != nil {
		return err
	}
	if len(args) == 2 && args[0] == "reap" {
		shellexec.Reap(paths, args[1])
		return nil
	}
	listener, lock, err := ipc.Inherit()
	if err != nil {
		return err
	}
	if args[0] == "supervisor" {
		return supervise(paths, listener, lock)
	}
	return worker.Run(context.Background(), paths, args[0], listener, lock)
}
