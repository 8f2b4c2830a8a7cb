package problem

// A Category is the kind of a problem, in no one tool's words. The reader of a
// tool's output sets it, and nothing further on looks at the wording.
type Category string

// The categories of problems in the source. Other is for one that fits none.
const (
	Other Category = ""
	// BadSyntax is code that does not parse.
	BadSyntax Category = "syntax"
	// UndefinedName is a name that nothing in scope declares, and UnknownMember one that its owner lacks.
	UndefinedName Category = "undefined_name"
	UnknownMember Category = "unknown_member"
	// UnknownModule is an import or an include that leads nowhere.
	UnknownModule Category = "unknown_module"
	ArgumentCount Category = "argument_count"
	UnusedImport  Category = "unused_import"
	// Unused is any other declaration that nothing uses.
	Unused Category = "unused"
	// BadEncoding is a file that is not in the encoding which its tool expects.
	BadEncoding Category = "encoding"
)

// The categories of problems that lie outside the source, which no edit cures.
const (
	DiskFull          Category = "disk_full"
	PortBusy          Category = "port_busy"
	ConnectionRefused Category = "connection_refused"
	NoNetwork         Category = "no_network"
	PermissionDenied  Category = "permission_denied"
	ReadOnly          Category = "read_only"
	MissingTool       Category = "missing_tool"
	MissingDependency Category = "missing_dependency"
	// Environment is any other. Its message names the cure.
	Environment Category = "environment"
)
