package gate

// Kind is what a version asks for.
type Kind string

// The kinds of version. Only a rewrite is judged: the others go straight to a person.
const (
	KindRewrite Kind = ""
	KindNewTool Kind = "new_tool"
	KindRemoval Kind = "removal"
)
