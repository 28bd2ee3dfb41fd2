package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"simplecode/internal/permission"
	"simplecode/internal/phrase"
	"simplecode/internal/places"
	"simplecode/ipc"
)

// Policy is what one command may touch.
type Policy struct {
	Paths                   ipc.Paths
	Folder, BinDir, TempDir string
	// State is the part of the folder's state, in the SimpleCode home, that commands may read.
	State []string
	// Parents are the folders of the agents above a sub-agent, outermost first.
	Parents []string
	Env     Env
	// RemovesWorktree says that the command may run git worktree remove.
	RemovesWorktree bool
	// Terms are the turn's permission.
	Terms permission.Terms
	// Standing is what rules open for every command, and Approved what a card or a rule has allowed this one.
	Standing, Approved places.Access
	// Writes says how the command changes the approved paths, so that no more is opened than it needs.
	Writes map[string]places.Write
	// Git says how much of the repository's hooks and settings the command may change.
	Git GitAccess
	// CopiesOwnEnv gives a job copies of the agent's own env files, or it would get the key that the user fills in later.
	CopiesOwnEnv bool

	disk   *dirCache // nil unless a Sandbox is planning
	dryRun bool      // no command follows, so no directory is made for one
}

// Root is the outermost agent's folder. Whatever is protected in it is protected from a sub-agent too.
func (p Policy) Root() string {
	if len(p.Parents) > 0 {
		return p.Parents[0]
	}
	return p.Folder
}

// builder turns a policy into rules. Its steps run in order, and a later rule for a path replaces an earlier.
type builder struct {
	Policy
	rules
	level   Level
	homes   []string
	temps   []string
	project string
	// everWritable is where the folder's commands can write under some permission, besides temporary folders and caches.
	everWritable []string
	// surroundings are the trees that plan or auto hides as a whole.
	surroundings []string
	placeholders []placeholder
	ownDirs      []string
	gitDirs      []string
	envAtStart
}

func (p Policy) build(support Support, found findings, memo *surroundingsMemo) (Plan, error) {
	if now, _ := p.disk.resolve(p.Folder); now != p.Folder {
		return Plan{}, phrase.Errorf("folderReplaced", "%s was deleted, moved or replaced by a link; run sc again where the folder is now", p.Folder)
	}
	b := p.newBuilder(support.Level)
	b.openTemp()
	if p.Terms.NeedsKernel() {
		b.hideServices()
	}
	if p.Terms.Contained() {
		memo.replay(b, "surroundings", func() []string { return b.hideSurroundings(memo.neighboursOf(b)) })
	}
	if !p.Terms.ReadOnly() {
		b.set(p.Folder, Pinned)
		b.openRepository()
	}
	b.openCaches()
	if p.Terms.ReadOnly() {
		b.freezeProject()
	}
	if p.Terms.NeedsKernel() {
		b.showTools(memo)
	}
	if p.Terms.Contained() {
		memo.replay(b, "settings", b.showSettings)
	}
	if p.Terms.Contained() {
		b.guardGit()
	}
	b.guardFolder(found)
	for _, home := range b.homes {
		b.guardHome(home)
	}
	b.guardSimpleCode(p.Paths.Home)
	b.guardUserRules()
	for _, dir := range p.State {
		b.guard(dir, ReadOnly)
	}
	b.guard(filepath.Join(p.Paths.State(p.Folder), "rules.json"), ReadOnly) // the accepted rules, for sc check
	b.grant()
	if p.Terms.Contained() {
		b.uncoverRuled()
		b.showGrantedAliases()
	}
	b.guardWorktrees()
	err := b.guardSockets()
	plan := Plan{
		Support: support, Rules: b.sorted(), Terms: p.Terms,
		placeholders: b.placeholders, ownDirs: b.ownDirs, gitDirs: b.gitDirs, surroundings: b.surroundings,
		envAtStart: b.envAtStart,
		env:        p.Env, allowedVariables: p.Standing.Variables,
	}
	if p.Terms.Contained() {
		plan.Project = b.project
	}
	if found.truncated {
		plan.Gap = phrase.New("sandboxGap", "the folder has more than %d directories, so the sandbox may miss a .env or %s deep in it; run sc in a smaller folder", maxDirs, places.DirName)
	}
	return plan, err
}

// Variables returns the part of the client's environment that commands get.
func (p Policy) Variables() Env {
	if !p.Terms.Contained() {
		return p.Env
	}
	kept, _ := p.Env.WithoutSecrets(p.Standing.Variables)
	return kept
}

func (p Policy) newBuilder(level Level) *builder {
	b := &builder{Policy: p, rules: rules{}, level: level, homes: p.findHomes()}
	if p.Terms.NeedsKernel() {
		b.project = b.findProject()
		b.everWritable = append([]string{b.project, p.Folder}, p.Standing.Write...)
	}
	if p.Terms.ReadOnly() {
		b.Standing, b.Approved = forReading(p.Standing), forReading(p.Approved)
	}
	return b
}

// findHomes returns the client's home, and the daemon's if that is another.
func (p Policy) findHomes() (homes []string) {
	for _, home := range []string{p.Env.Get("HOME"), os.Getenv("HOME")} {
		if home, exists := p.disk.resolve(home); exists && !slices.Contains(homes, home) {
			homes = append(homes, home)
		}
	}
	return homes
}

// openTemp opens the temporary folders, less any tree in them that holds a home, the folder or our programs.
func (b *builder) openTemp() {
	for _, temp := range tempDirs(b.Env) {
		temp, exists := b.guard(temp, Writable)
		if !exists {
			continue
		}
		b.temps = append(b.temps, temp)
		for _, tree := range b.protectedIn(temp) {
			b.set(tree, ReadOnly)
			// Landlock cannot make part of a writable tree read-only.
			if b.level == Landlock && tree != b.Folder {
				delete(b.rules, temp)
			}
		}
	}
	if !b.modeAt(b.TempDir).writable() {
		b.set(b.TempDir, Writable)
	}
}

// openRepository opens the git directory of a worktree, or of a repository that the folder is part of.
func (b *builder) openRepository() {
	dir := gitDir(b.Folder)
	if dir == "" || b.modeAt(dir).writable() || b.hidesRepository(b.Folder) {
		return
	}
	if root := b.Root(); root == b.Folder || places.Contains(root, dir) && !strings.Contains(dir, "/"+places.DirName+"/") || dir == gitDir(root) {
		b.set(dir, Writable)
	}
}

func (b *builder) openCaches() {
	for path, tool := range b.caches() {
		target, exists := b.disk.resolve(path)
		mayMake := tool != "" && (!b.Terms.ReadOnly() || !places.Contains(b.Root(), path))
		if !exists && mayMake && !b.modeAt(path).writable() && b.Env.find(b.disk, tool, nil) != "" && b.hasNoPlantedLink(path) {
			if b.dryRun {
				b.set(path, Writable)
				continue
			}
			_ = os.MkdirAll(path, 0o700) // if this fails, the tool reports the missing cache
			b.disk.recheck()
			target, exists = b.disk.resolve(path)
		}
		if exists && !b.modeAt(target).writable() && (target == path || b.hasNoPlantedLink(path)) {
			b.set(target, Writable)
		}
		if exists && target != path {
			b.showLinks(path)
		}
	}
}

// hasNoPlantedLink reports whether a path is free of links that a command could have made.
func (b *builder) hasNoPlantedLink(path string) bool {
	for ; len(path) > 1; path = filepath.Dir(path) {
		if _, err := os.Readlink(path); err == nil {
			if dir, _ := b.disk.resolve(filepath.Dir(path)); b.modeAt(dir).writable() || places.Contains(b.Root(), dir) {
				return false
			}
		}
	}
	return true
}

func (b *builder) guardFolder(found findings) {
	own := filepath.Join(b.Folder, places.DirName)
	for _, dir := range append(found.ownDirs, own) {
		dir, exists := b.guard(dir, ReadOnly)
		if !exists {
			continue
		}
		b.ownDirs = append(b.ownDirs, dir)
		if lessons := filepath.Join(dir, "lessons"); places.Contains(b.Folder, dir) && isDir(lessons) && !b.Terms.ReadOnly() {
			b.set(lessons, Writable)
		}
		for _, name := range keyFiles() {
			b.guard(filepath.Join(dir, name), Hidden)
		}
		b.pinForSeatbelt(dir)
	}
	for _, dir := range found.locked {
		b.set(dir, Hidden)
	}
	for _, file := range found.secrets {
		if b.showOwnEnv(file) {
			continue
		}
		b.hiddenEnv = append(b.hiddenEnv, file)
		if target, exists := b.guard(file.path, Hidden); exists && !b.grantsExactly(target) {
			b.pinForSeatbelt(target)
			b.hideFromGit(file)
		}
	}
}

// pinForSeatbelt stops the directories above a protected path from being renamed. Seatbelt needs
// that because its rules name paths; bubblewrap's mounts move with their directory.
func (b *builder) pinForSeatbelt(path string) {
	if b.level == Seatbelt {
		b.pinAbove(path)
	}
}

// hideFromGit shows git one more pattern to ignore, since `git add -A` would fail on a file that it cannot read.
func (b *builder) hideFromGit(file envFile) {
	if file.unignored == "" || b.level != Bubblewrap || b.hidesRepository(file.workTree) {
		return
	}
	exclude := filepath.Join(gitDir(file.workTree), "info", "exclude")
	if target, _ := b.disk.resolve(exclude); target != exclude {
		return
	}
	rule, ruled := b.rules[exclude]
	if !ruled {
		text, ok := readSmallFile(exclude)
		if !ok {
			return
		}
		rule = Rule{Path: exclude, Mode: Replaced, Text: text + "\n"}
	}
	rule.Text += "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?").Replace(file.unignored) + "\n"
	b.rules[exclude] = rule
}

func (b *builder) guardHome(home string) {
	for _, store := range credentials(home, b.Env) {
		if target, exists := b.disk.resolve(store); exists && !places.Contains(target, b.Root()) && !places.Contains("/dev", target) {
			b.set(target, Hidden)
			b.pinAbove(target)
		}
	}
	b.showOnly(filepath.Join(home, ".ssh"), isPublicSSH)
	if b.Terms.Contained() {
		b.showLinks(filepath.Join(home, ".ssh"))
	}
	if npmrc, exists := b.disk.resolve(filepath.Join(home, ".npmrc")); exists {
		if text, _ := readSmallFile(npmrc); withoutTokens(text) != text && b.rules[npmrc].Mode != Replaced {
			b.rules[npmrc] = Rule{Path: npmrc, Mode: Replaced, Text: withoutTokens(text)}
		}
	}
	if usual := filepath.Join(home, places.DirName); usual != b.Paths.Home {
		b.guardSimpleCode(usual)
	}
}

// guardSimpleCode hides a SimpleCode home's keys with the copies that editors make of them, its
// sockets, and the folders' state, which holds copies of their files.
func (b *builder) guardSimpleCode(home string) {
	b.showOnly(home, func(name string) bool {
		return !slices.ContainsFunc(keyFiles(), func(keys string) bool { return strings.Contains(name, keys) })
	})
	for _, name := range append(keyFiles(), "run", "folders") {
		b.guard(filepath.Join(home, name), Hidden)
	}
}

// guardUserRules is for an approval.json that is a symlink, say into a folder of dotfiles in which the agent works.
func (b *builder) guardUserRules() {
	if target, exists := b.disk.resolve(filepath.Join(b.Paths.Home, "approval.json")); exists && b.modeAt(target).writable() {
		b.set(target, ReadOnly)
		b.pinAbove(target)
	}
}

// guardSockets comes last, because no approval opens our own sockets.
func (b *builder) guardSockets() error {
	for _, socket := range controlSockets(b.Env) {
		if target, exists := b.disk.resolve(socket); exists && !b.grantsExactly(target) {
			b.set(target, Hidden)
		}
	}
	for path := range b.rules {
		if places.Contains(b.Paths.Run, path) {
			delete(b.rules, path)
		}
	}
	tools := filepath.Dir(b.Paths.ToolSocket(b.Folder))
	b.set(b.Paths.Run, Hidden)
	b.set(tools, ReadOnly)
	if b.dryRun {
		return nil
	}
	return os.MkdirAll(tools, 0o700)
}
