package shellexec

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"simplecode/shellexec/internal/keeper"
)

// maxEndedJobs is how many ended jobs keep their logs.
const maxEndedJobs = 20

// adoptJobs reads the jobs directory. Each keeper has a directory there, which is
// renamed to a number when its command becomes a job. Any other name belongs to a
// keeper that was idle, or running a call, when the last worker crashed.
func (s *Shell) adoptJobs() {
	s.mu.Lock()
	defer s.mu.Unlock()
	entries, _ := os.ReadDir(s.config.jobsDir()) // there is none before the first command
	var unnumbered []keeper.Dir
	for _, entry := range entries {
		dir := keeper.Dir(filepath.Join(s.config.jobsDir(), entry.Name()))
		switch id, err := strconv.Atoi(entry.Name()); {
		case err != nil:
			unnumbered = append(unnumbered, dir)
		case dir.HasRecord():
			s.track(id, dir)
		default: // a crash cut its pruning short, so its end has been told
			s.lastID = max(s.lastID, id)
			_ = os.RemoveAll(string(dir)) // the next worker tries again
		}
	}
	slices.SortFunc(s.jobs, func(a, b *job) int { return a.id - b.id })
	for _, dir := range unnumbered {
		// The record is read again after the check, because it is final only once the keeper has exited.
		if !dir.Read().Tree.Keeper.Alive() && dir.Read().PID == 0 {
			_ = os.RemoveAll(string(dir)) // it was idle; the next worker tries again
		} else if err := s.assignJobID(dir); err != nil {
			log.Printf("cannot adopt the command in %s: %v", dir, err)
		}
	}
}

// startJob turns a keeper's running command into a job. The keeper stays with that job.
func (s *Shell) startJob(k *keeper.Keeper, leftover bool) (id int, err error) {
	k.Close()
	if leftover {
		fields := keeper.Record{Leftover: true}
		if members := k.Tree.Members(); len(members) > 0 {
			fields.PID = members[0].PID // the shell itself has exited
		}
		if err := k.Dir.Note(fields); err != nil {
			return 0, err
		}
	}
	s.mu.Lock()
	err = s.assignJobID(k.Dir)
	id = s.lastID
	s.mu.Unlock()
	s.notifyJobsChanged()
	return id, err
}

// assignJobID renames a keeper's directory to the next job id, and tracks the job. The caller holds mu.
func (s *Shell) assignJobID(dir keeper.Dir) error {
	id := s.lastID + 1
	numbered := filepath.Join(s.config.jobsDir(), strconv.Itoa(id))
	if err := os.Rename(string(dir), numbered); err != nil {
		return err
	}
	s.track(id, keeper.Dir(numbered))
	return nil
}

// track lists a job, and watches it if it still runs. The caller holds mu.
func (s *Shell) track(id int, dir keeper.Dir) {
	j := &job{id: id, dir: dir, ended: make(chan struct{}), record: dir.Read()}
	s.jobs, s.lastID = append(s.jobs, j), max(s.lastID, id)
	tree := j.record.Tree
	if !tree.Keeper.Alive() {
		s.finish(j)
		return
	}
	s.watchGitFor(j)
	go func() {
		dir.Await()
		if dir.Read().Ended.IsZero() {
			tree.Sweep()
		}
		s.mu.Lock()
		s.finish(j)
		s.mu.Unlock()
		s.config.Paths.SweepAgentMarks()
		s.notifyJobsChanged()
	}()
}

// finish reads a job's final record and marks the job as ended. The caller holds mu.
func (s *Shell) finish(j *job) {
	final := j.dir.Read()
	j.record.PID, j.record.ShellExit, j.record.LastExit, j.record.Ended = final.PID, final.ShellExit, final.LastExit, final.Ended
	if final.Ended.IsZero() {
		j.record.Ended = time.Now()
		_ = j.dir.Note(keeper.Record{Ended: j.record.Ended}) // at worst the next worker gives a later time
	}
	if !j.record.Reported { // otherwise an earlier worker has logged its end
		s.runs.End(j.record.Tree.Keeper, j.record.Ended)
	}
	if socket := j.record.Terminal.Socket; socket != "" {
		_ = os.Remove(socket) // an earlier worker may have done so
	}
	close(j.ended)
}

// prune forgets the oldest jobs whose end has been reported. The newest always
// stays, so no number is used twice. The caller holds mu.
func (s *Shell) prune() {
	var kept []*job
	reported := 0
	for _, j := range slices.Backward(s.jobs) {
		if j.record.Reported {
			reported++
		}
		if !j.record.Reported || reported <= maxEndedJobs || os.RemoveAll(string(j.dir)) != nil {
			kept = append(kept, j)
		}
	}
	slices.Reverse(kept)
	s.jobs = kept
}

func (s *Shell) notifyJobsChanged() {
	if s.config.OnJobs != nil {
		s.config.OnJobs()
	}
}
