package config

// Nightly is what run and schedule do beyond a sync.
type Nightly struct{}

func (n *Nightly) check(_ *checker, _ *File) {}
