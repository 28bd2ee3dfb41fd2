package scheduler

import (
	"slices"
	"strings"

	"simplecode/internal/phrase"
	"simplecode/ipc"
)

const (
	// maxPrompts bounds the queue.
	maxPrompts = 256
	// keptResults is how many ended prompts keep their whole result, for a client that asks late.
	keptResults = 32
	// shownBytes bounds the text of a queued prompt in a client's list.
	shownBytes = 2000
)

// queue holds prompts from their arrival to the end of their turn. It has no lock of its own: the Scheduler's guards it.
type queue struct {
	disk    *disk
	entries []*entry // oldest first
	recent  []*entry // ended
}

func openQueue(dir string) (*queue, error) {
	disk, entries, err := openDisk(dir)
	return &queue{disk: disk, entries: entries}, err
}

// find returns a prompt that is unfinished or has just ended, or nil.
func (q *queue) find(id string) *entry {
	for _, e := range slices.Concat(q.entries, q.recent) {
		if e.ID == id {
			return e
		}
	}
	return nil
}

// add writes a prompt's file. The caller must call sync, and then settle.
func (q *queue) add(e *entry) (sync func() error, err error) {
	if len(q.entries) >= maxPrompts {
		return nil, ipc.NewError(ipc.CodeBusy, phrase.New("queueFull", "%d prompts already wait in this folder; let some finish first", maxPrompts))
	}
	if sync, err = q.disk.add(e); err != nil {
		return nil, err
	}
	e.state = syncing
	q.entries = append(q.entries, e)
	return sync, nil
}

// settle takes the outcome of a prompt's sync. One that failed is forgotten, now or at the end of
// the turn that has taken it meanwhile, so that its client can send it again.
func (q *queue) settle(e *entry, syncErr error) {
	e.syncErr = syncErr
	if e.state == syncing {
		e.state = waiting
		if syncErr != nil {
			q.drop(e)
		}
	}
	close(e.synced)
}

func (q *queue) drop(e *entry) {
	q.entries = slices.DeleteFunc(q.entries, func(other *entry) bool { return other == e })
}

// next returns the prompt whose turn is due, or nil. The turn of a crash resumes before any other starts.
func (q *queue) next() *entry {
	if at := slices.IndexFunc(q.entries, (*entry).inTurn); at >= 0 {
		return q.entries[at]
	}
	if len(q.entries) == 0 {
		return nil
	}
	return q.entries[0]
}

// take gives first its turn, along with any prompts that had joined that turn before a crash.
func (q *queue) take(first *entry) {
	for _, e := range q.entries {
		if e == first || e.state == crashed {
			e.state = taken
		}
	}
}

// takeSteering adds to the running turn the prompts that steer it.
func (q *queue) takeSteering(running *entry) (prompts []ipc.Prompt) {
	for _, e := range q.entries {
		if e.state == syncing || e.state == waiting && e.needsOwnTurn(running) {
			break // or a later message would overtake it
		}
		if e.state == waiting && e.steers() {
			e.state = taken
			prompts = append(prompts, e.Prompt)
		}
	}
	return prompts
}

// finishTurn ends every prompt that the turn holds.
func (q *queue) finishTurn(result ipc.TurnResult) {
	for _, e := range slices.Clone(q.entries) {
		if e.inTurn() {
			q.end(e, result)
		}
	}
}

func (q *queue) end(e *entry, result ipc.TurnResult) {
	q.drop(e)
	e.state, e.result = ended, result
	defer close(e.done)
	if e.syncErr != nil {
		return
	}
	q.disk.remove(e, result.Turn)
	// A copy, so that the prompt's text, images and environment are freed.
	kept := &entry{Prompt: ipc.Prompt{ID: e.ID}, state: ended, synced: e.synced, done: e.done, result: result}
	q.recent = append(q.recent[max(0, len(q.recent)-keptResults+1):], kept)
}

// waiting lists the prompts that no turn has taken, long ones shortened. running may be nil.
func (q *queue) waiting(running *entry) (list []ipc.Queued) {
	blocked := running != nil && (running.Shell || !running.acceptsSteering())
	for _, e := range q.entries {
		if e.state == waiting {
			queued := Queued(e.Prompt)
			if running != nil {
				blocked = blocked || e.needsOwnTurn(running)
				queued.AfterTurn = blocked || !e.steers()
			}
			queued.Text = strings.ToValidUTF8(queued.Text[:min(len(queued.Text), shownBytes)], "")
			list = append(list, queued)
		}
	}
	return list
}
