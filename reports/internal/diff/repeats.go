package diff

// Repeats reports whether f stands for a finding of another comparison. Role ids and words differ between those.
func (f Finding) Repeats(other Finding) bool {
	isSame := f.Rule == other.Rule && f.Role == other.Role && f.Account == other.Account && f.Detail == other.Detail
	return isSame && f.Scopes == other.Scopes && f.Rank >= other.Rank
}

// Repeats reports whether two comparisons have the same gap.
func (g Gap) Repeats(other Gap) bool { return g.Path == other.Path && g.Reason == other.Reason }
