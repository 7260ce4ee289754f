package rbac

import (
	"slices"
	"strings"
)

// UnknownValue stands for a name that whoever turns an option on chooses.
const UnknownValue = "{{value}}"

// Option is a setting, off by default, under which a chart states other roles or bindings.
type Option struct {
	// Setting has assignments as helm's --set takes them, and then any conditions that were forced.
	Setting []string
	// Confirmed says that the whole chart renders with the setting, and passes its schema and its own checks.
	Confirmed bool `json:",omitempty"`
	// Forced says that no values were found for some condition, so that it was rewritten.
	Forced bool `json:",omitempty"`
	// Objects has the roles and bindings that are new or differ, and Without the defaults that are gone or differ.
	Objects
	Without []Ref `json:",omitempty"`
}

// String spells the setting.
func (o *Option) String() string { return strings.Join(o.Setting, ",") }

// AppliedTo returns what a chart states with the option, given what it states by default.
func (o *Option) AppliedTo(defaults Objects) Objects {
	applied := Objects{Accounts: slices.Clone(defaults.Accounts)}
	applied.Roles = slices.DeleteFunc(slices.Clone(defaults.Roles), func(r Role) bool {
		return slices.Contains(o.Without, r.Ref)
	})
	applied.Bindings = slices.DeleteFunc(slices.Clone(defaults.Bindings), func(b Binding) bool {
		return slices.Contains(o.Without, b.Ref)
	})
	applied.Add(o.Objects)
	return applied
}

// Extends reports whether the option's setting has all of another's, and more.
func (o *Option) Extends(other *Option) bool {
	lacks := func(part string) bool { return !slices.Contains(o.Setting, part) }
	return len(o.Setting) > len(other.Setting) && !slices.ContainsFunc(other.Setting, lacks)
}
