package rbac

// Channel is a way of shipping RBAC, described by the traits that the analysis goes by.
// Each is declared beside its reader, and no other code knows it by name.
type Channel struct {
	// Name is what the views call it.
	Name string
	// Precedence decides which declaration of a role counts. The lowest wins.
	Precedence int
	// MatchOrder is when its declarations are sorted into roles: the more derived, the later, so that a copy finds its
	// original.
	MatchOrder int

	// OneFile says that a source is one YAML or JSON file, which a chart may own and an overlay may include.
	OneFile bool
	// Verbatim says that a source is applied as it is written.
	Verbatim bool
	// SelfContained says that a source is an install by itself. Other sources are installed together.
	SelfContained bool
	// Overlay says that a source builds other files, and knows the name that each object was written under.
	Overlay bool
	// Templated says that the installer gives a source its namespace and the prefix of its names.
	Templated bool
	// Deployed says that a source orders a controller to install something, with settings that differ on purpose.
	Deployed bool
	// MergesRoles says that a source states all roles of an account as one, without their names.
	MergesRoles bool
	// Generator says that a source is a run of a program that writes roles to a file. It binds and installs nothing.
	Generator bool
	// Code says that a source may or may not create its objects when it runs, and may create more.
	Code bool
}

// Exact reports whether the API server gets the channel's objects as they were read, so that they can be validated.
func (c Channel) Exact() bool { return !c.Code && !c.Generator && !c.MergesRoles }

func (c Channel) String() string { return c.Name }
