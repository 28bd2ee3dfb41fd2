// Package inbox holds a folder's prompts from their acknowledgement to the end of
// their turn, so that a crash neither loses nor repeats one. A prompt waits in a
// file of its own; the journal's prompt ids say which of them the model has seen.
package inbox

import (
	"slices"
	"strings"
	"sync"

	"simplecode/ipc"
)

// MaxWaiting bounds the queue.
const MaxWaiting = 256

// Inbox is a folder's queue.
type Inbox struct {
	disk    *disk
	changed func()

	mu      sync.Mutex
	entries []*Entry
	recent  []*Entry // ended, so that a client which asks late still gets the whole result
}

// Open loads the prompts that an earlier worker left in dir. It calls changed after each change.
func Open(dir string, changed func()) (*Inbox, error) {
	disk, entries, err := openDisk(dir)
	return &Inbox{disk: disk, changed: changed, entries: entries}, err
}

// update runs change under the lock, and tells the owner afterwards.
func (b *Inbox) update(change func()) {
	b.mu.Lock()
	change()
	b.mu.Unlock()
	b.changed()
}

func (b *Inbox) find(id string) *Entry {
	for _, entry := range slices.Concat(b.entries, b.recent) {
		if entry.ID == id {
			return entry
		}
	}
	return nil
}

// Find returns a prompt that is unfinished or has just ended. For one that ended
// earlier it returns only the turn that took it, and known says whether there was one.
func (b *Inbox) Find(id string) (entry *Entry, turn int, known bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	entry = b.find(id)
	turn, known = b.disk.turnOf(id)
	return entry, turn, known || entry != nil
}

// Add queues a prompt, unless its id is known, and returns once it is on disk for certain.
func (b *Inbox) Add(prompt ipc.Prompt) (err error) {
	entry := newEntry(prompt)
	entry.env, entry.Env = append([]string{}, prompt.Env...), nil
	if prompt.Mode == ipc.ModeOneShot && prompt.ClientPID > 0 {
		entry.Client, _ = ipc.FindProcess(prompt.ClientPID) // one that has gone waits for nothing
	}
	sync := func() error { return nil }
	b.update(func() {
		switch _, ended := b.disk.turnOf(prompt.ID); {
		case ended || b.find(prompt.ID) != nil:
		case len(b.entries) >= MaxWaiting:
			err = ipc.Errorf(ipc.CodeBusy, "%d prompts already wait in this folder; let some finish first", MaxWaiting)
		default:
			if sync, err = b.disk.add(entry); err == nil {
				b.entries = append(b.entries, entry)
			}
		}
	})
	if err != nil {
		return err
	}
	return sync() // the turn need not wait for this
}

// Restore hands environments back to prompts that lost theirs in a crash.
func (b *Inbox) Restore(envOf func(*Entry) []string) {
	restored := false
	b.mu.Lock()
	for _, entry := range b.entries {
		if entry.env == nil {
			entry.env = envOf(entry)
			restored = restored || entry.env != nil
		}
	}
	b.mu.Unlock()
	if restored {
		b.changed()
	}
}

// Escrow returns the environments of all unfinished prompts.
func (b *Inbox) Escrow() ipc.Escrow {
	b.mu.Lock()
	defer b.mu.Unlock()
	escrow := ipc.Escrow{}
	for _, entry := range b.entries {
		if entry.env != nil {
			escrow[entry.ID] = entry.env
		}
	}
	return escrow
}

// Next takes the oldest prompt, for a turn of its own. It returns nil when there
// is none, or when that one still lacks its environment and force is not set.
func (b *Inbox) Next(force bool) (entry *Entry, env []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.entries) == 0 || b.entries[0].env == nil && !force {
		return nil, nil
	}
	for i, entry := range b.entries {
		entry.taken = i == 0 || entry.begun
	}
	return b.entries[0], b.entries[0].env
}

// MarkBegun finds the prompts that the journal already has, after a crash. They are
// out of the queue, and Next gives them back together, for their turn to carry on.
func (b *Inbox) MarkBegun(inJournal func(id string) bool) (begun []*Entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entry := range b.entries {
		if entry.begun = inJournal(entry.ID); entry.begun {
			begun = append(begun, entry)
		}
	}
	return begun
}

// Take gives the running turn the waiting prompts that wanted chooses.
func (b *Inbox) Take(wanted func(*Entry) bool) []*Entry {
	var taken []*Entry
	b.mu.Lock()
	for _, entry := range b.entries {
		if !entry.taken && wanted(entry) {
			entry.taken = true
			taken = append(taken, entry)
		}
	}
	b.mu.Unlock()
	if taken != nil {
		b.changed()
	}
	return taken
}

// Withdraw removes a prompt that no turn has taken.
func (b *Inbox) Withdraw(id string) (withdrawn ipc.Queued, ok bool) {
	b.update(func() {
		entry := b.find(id)
		if ok = entry != nil && entry.waits(); ok {
			withdrawn = entry.queued()
			b.end(entry, ipc.TurnResult{End: ipc.TurnEnd{Outcome: ipc.OutcomeCancelled}})
		}
	})
	return withdrawn, ok
}

// Finish ends every prompt that the running turn took.
func (b *Inbox) Finish(result ipc.TurnResult) {
	b.update(func() {
		for _, entry := range slices.Clone(b.entries) {
			if !entry.waits() {
				b.end(entry, result)
			}
		}
	})
}

func (b *Inbox) end(entry *Entry, result ipc.TurnResult) {
	const keptResults = 32
	b.disk.remove(entry, result.Turn)
	entry.taken, entry.result = true, result
	close(entry.done)
	b.entries = slices.DeleteFunc(b.entries, func(e *Entry) bool { return e == entry })
	ended := &Entry{Prompt: ipc.Prompt{ID: entry.ID}, taken: true, done: entry.done, result: result}
	b.recent = append(b.recent[max(0, len(b.recent)-keptResults+1):], ended)
}

// Cancel ends the running turn if it holds the prompt, or whatever it holds when id is empty.
func (b *Inbox) Cancel(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.ContainsFunc(b.entries, func(e *Entry) bool { return !e.waits() && (id == "" || e.ID == id) }) {
		b.entries[0].cancel()
	}
}

// Running returns the prompt that started the running turn, or the zero value.
func (b *Inbox) Running() ipc.Prompt {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.entries) == 0 || !b.entries[0].taken {
		return ipc.Prompt{}
	}
	return b.entries[0].Prompt
}

// Waiting lists the prompts that no turn has taken, long ones shortened.
func (b *Inbox) Waiting() []ipc.Queued {
	const shownBytes = 2000
	b.mu.Lock()
	defer b.mu.Unlock()
	var waiting []ipc.Queued
	for _, entry := range b.entries {
		if entry.waits() {
			queued := entry.queued()
			queued.Text = strings.ToValidUTF8(queued.Text[:min(len(queued.Text), shownBytes)], "")
			waiting = append(waiting, queued)
		}
	}
	return waiting
}

// Runnable reports whether a turn runs or could start.
func (b *Inbox) Runnable() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.entries) > 0 && (b.entries[0].taken || b.entries[0].env != nil)
}
