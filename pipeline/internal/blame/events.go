package blame

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

const regrouped = "the role was split from another or merged with one, so no source gained or lost it"

// extent is how far a role has a permission: for any name, for some names, or not at all.
type extent struct {
	anyName bool
	names   []string
}

// Events returns what happened to p, which has no name, role by role and in release order. ids limits the roles unless
// it is nil.
func (h *History) Events(ctx context.Context, p rbac.Permission, ids []string) ([]Event, error) {
	line := map[int64]bool{}
	if i := slices.IndexFunc(h.releases, func(r store.Release) bool { return r.Latest }); i >= 0 {
		for id := h.releases[i].ID; id != 0 && !line[id]; id = h.byID[id].PreviousID {
			line[id] = true
		}
	}
	var events []Event
	latestName := map[string]string{}
	for _, r := range h.releases {
		involved := maps.Clone(h.roles[r.ID])
		maps.Copy(involved, h.roles[r.PreviousID])
		first := len(events)
		for id := range involved {
			if e, changed := h.event(r, id, p); changed && (ids == nil || slices.Contains(ids, id)) {
				e.OffLine, latestName[id] = !line[r.ID], e.Role.Name
				events = append(events, e)
			}
		}
		if err := h.addDoubts(ctx, events[first:]); err != nil {
			return nil, err
		}
		if err := h.addInstalledNames(ctx, events[first:]); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(latestName[a.RoleID], latestName[b.RoleID]), cmp.Compare(a.RoleID, b.RoleID))
	})
	return events, nil
}

// Gained reports whether the role has more after the event than before.
func (e Event) Gained() bool { return e.Change != Went && e.Change != Narrowed }

func (h *History) event(r store.Release, id string, p rbac.Permission) (Event, bool) {
	was, now := h.roles[r.PreviousID][id], h.roles[r.ID][id]
	before, after := extentOf(was.all, p), extentOf(now.all, p)
	e := Event{Previous: h.byID[r.PreviousID], Release: r, Role: cmp.Or(now.Ref, was.Ref), RoleID: id,
		Names: after.names}
	if gained, found := after.beyond(before, p); found {
		e.Change, e.permission, e.Grant = Widened, gained, covering(now.all, gained)
		if before.none() {
			e.Change = h.arrival(e.Previous, id, p)
		}
		return e, true
	}
	lost, found := before.beyond(after, p)
	e.Change, e.permission, e.Grant = Narrowed, lost, covering(was.all, lost)
	if after.none() {
		e.Change, e.Names = Went, before.names
	}
	return e, found
}

func (h *History) arrival(previous store.Release, id string, p rbac.Permission) string {
	for r := previous; r.ID != 0; r = h.byID[r.PreviousID] {
		if !extentOf(h.roles[r.ID][id].all, p).none() {
			return Returned
		}
	}
	return Came
}

// addDoubts takes the events of one release. One is certain if any source that was fully read shows it.
func (h *History) addDoubts(ctx context.Context, events []Event) error {
	if len(events) == 0 || events[0].Previous.ID == 0 {
		return nil
	}
	before, err := h.side(ctx, events[0].Previous)
	if err != nil {
		return err
	}
	after, err := h.side(ctx, events[0].Release)
	if err != nil {
		return err
	}
	changes := compare.Releases(before, after).Changes
	for i := range events {
		e := &events[i]
		e.Uncertain = regrouped
		for _, c := range changes {
			if c.RoleID == e.RoleID && c.Added == e.Gained() && c.Set.Covers(e.permission) && e.Uncertain != "" {
				e.Uncertain = c.Doubt
			}
		}
	}
	return nil
}

// addInstalledNames takes the name from the earlier release for a role that is gone.
func (h *History) addInstalledNames(ctx context.Context, events []Event) error {
	for i := range events {
		e := &events[i]
		holder := e.Release
		if _, shipped := h.roles[holder.ID][e.RoleID]; !shipped {
			holder = e.Previous
		}
		side, err := h.side(ctx, holder)
		if err != nil {
			return err
		}
		e.Installed = side.Access.InstalledName(side.Roles[slices.Index(side.RoleIDs, e.RoleID)]).Name
	}
	return nil
}

func extentOf(set *rbac.Set, p rbac.Permission) extent {
	if set.Covers(p) {
		return extent{anyName: true}
	}
	var names []string
	for _, g := range set.Grants() {
		if g.Named && g.Covers(withName(p, g.Name)) {
			names = append(names, g.Name)
		}
	}
	slices.Sort(names)
	return extent{names: slices.Compact(names)}
}

func (h extent) none() bool { return !h.anyName && len(h.names) == 0 }

// beyond returns p, or p with a name, if h has that and other does not.
func (h extent) beyond(other extent, p rbac.Permission) (rbac.Permission, bool) {
	if h.anyName || other.anyName {
		return p, !other.anyName
	}
	for _, name := range h.names {
		if !slices.Contains(other.names, name) {
			return withName(p, name), true
		}
	}
	return p, false
}

func withName(p rbac.Permission, name string) rbac.Permission {
	p.Name, p.Named = name, true
	return p
}

// covering prefers a grant that states p itself to a wildcard.
func covering(set *rbac.Set, p rbac.Permission) (found rbac.Grant) {
	for _, g := range set.Grants() {
		if g.Permission == p || found.Verb == "" && g.Covers(p) {
			found = g
		}
	}
	return found
}
