package policy

// A Grade says what may become of a patch.
type Grade int

// The grades. The worst of a patch's concerns decides.
const (
	Sure Grade = iota
	Doubted
	Refused
)

// A Kind is a row of the table.
type Kind int

// The kinds of concern, in the order of the table.
const (
	_ Kind = iota
	Protected
	Settings
	Silences
	Hollow
	DropsError
	DropsType
	Constant
	Deletes
	WeakensTest
	Undoes
	Unfinished
	CallsItself
	Elsewhere
	BreaksImport
	Placeholder
	NearMiss
	NewPackage
	Relocks
	Unsure
	Guess
	Rival
	Removes
	Loosens
	Invents
	PutsBack
	EditsTest
	ServesTest
	Unchecked
	Reveals
	Unasked
	Carried
	Resolves
	Markers
)

type row struct {
	// grade is the usual one, and explained the one where the user's change calls for it.
	grade, explained Grade
	// what completes "The patch", in docs/policy.md.
	what string
}

var table = [...]row{
	Protected:    {Refused, Refused, "edits vendored, ignored or secret files, or generated ones other than by a fixer"},
	Settings:     {Refused, Doubted, "changes what the checks do, or a manifest other than by its package manager"},
	Silences:     {Refused, Refused, "turns a check off, or lets a test run end without testing"},
	Hollow:       {Refused, Refused, "leaves a function that does nothing, or only fails"},
	DropsError:   {Refused, Refused, "drops an error"},
	DropsType:    {Refused, Doubted, "gives up a type for `any` or the like"},
	Constant:     {Refused, Refused, "makes a condition or a comparison constant"},
	Deletes:      {Refused, Doubted, "deletes the code that fails"},
	WeakensTest:  {Refused, Doubted, "removes a test, changes what it asserts, or replaces its subject"},
	Undoes:       {Refused, Refused, "gives back a name, a signature, a declaration or a version that you changed"},
	Unfinished:   {Refused, Sure, "respells a name that reads like one, and so is not declared yet"},
	CallsItself:  {Refused, Sure, "makes a function call itself in place of a missing one"},
	Elsewhere:    {Refused, Refused, "respells or removes what another platform, feature or module has or needs"},
	BreaksImport: {Refused, Refused, "leaves a name unbound, or a module that cannot load"},
	Placeholder:  {Refused, Refused, "writes a tool's example value"},
	NearMiss:     {Refused, Refused, "adds a package whose name is nearly that of a listed one"},
	NewPackage:   {Doubted, Doubted, "adds or needs a package that is new to the project"},
	Relocks:      {Doubted, Doubted, "makes a lock file anew after a conflict"},
	Unsure:       {Doubted, Doubted, "is a fix that its own tool is unsure of"},
	Guess:        {Doubted, Doubted, "compiles, but little else shows that it was meant"},
	Rival:        {Doubted, Doubted, "has a rival that is as good and does something else"},
	Removes:      {Doubted, Doubted, "takes away a file, or a statement that may have an effect"},
	Loosens:      {Doubted, Sure, "widens or asserts a type, sets a value aside, or goes on after a failure"},
	Invents:      {Doubted, Sure, "writes a declaration that was missing"},
	PutsBack:     {Doubted, Doubted, "puts back a function's body, or one mark of a signature"},
	EditsTest:    {Doubted, Sure, "changes what a test calls or passes"},
	ServesTest:   {Doubted, Doubted, "brings a failing test's values into the code, or redefines equality"},
	Unchecked:    {Doubted, Doubted, "has a part that no check here can see"},
	Reveals:      {Doubted, Doubted, "brings out a failure that cannot be compared with anything"},
	Unasked:      {Doubted, Doubted, "is for an old warning, or in a file that you did not name"},
	Carried:      {Doubted, Doubted, "had a doubt when an earlier run found it"},
	Resolves:     {Doubted, Doubted, "resolves a merge conflict, or leaves out the work of one side"},
	Markers:      {Refused, Refused, "changes a file with conflicts, and resolves none of them whole"},
}
