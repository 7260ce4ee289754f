package svg

import (
	"cmp"
	"html/template"
	"slices"
)

// Role is a box on the right of the graph.
type Role struct {
	Name, Href string
	// Group is the heading that it stands under, and Class gives it its colour.
	Group, Class string
	// Size is shown in the box, as in "12 resources". Detail is the tooltip.
	Size, Detail string
}

// Subject is a box on the left of the graph.
type Subject struct {
	Name, Detail string
	Edges        []Edge
}

// Edge leads from a subject to a role.
type Edge struct {
	// Role is an index into the graph's roles.
	Role       int
	Namespaced bool
	Detail     string
}

const (
	graphWidth   = 1120
	subjectWidth = 360
	roleWidth    = 552
	roleLeft     = graphWidth - roleWidth - 1
	// Rows are a box and the space below it.
	subjectHeight, subjectRow = 38, 44
	roleHeight, roleRow       = 24, 28
	headingRow                = 26
)

// Graph draws subjects with edges to their roles, and below them, in two columns, the roles that have no edge.
// Roles keep their order, in which those of a group must be together.
func Graph(roles []Role, subjects []Subject) template.HTML {
	bound := make([]bool, len(roles))
	for _, subject := range subjects {
		for _, edge := range subject.Edges {
			bound[edge.Role] = true
		}
	}
	var body drawing
	middles, bottom := boundRoles(&body, roles, bound)
	bottom = max(bottom, placeSubjects(&body, subjects, middles))
	bottom = unboundRoles(&body, roles, bound, bottom)

	var d drawing
	d.add(`<svg class="graph" viewBox="0 0 %d %d" role="group" `+
		`aria-label="Subjects and the roles that they are bound to">`, graphWidth, bottom)
	d.markup.WriteString(body.markup.String())
	return d.finish()
}

// boundRoles returns the height at which edges meet each role, and where the column ends.
func boundRoles(d *drawing, roles []Role, bound []bool) (middles []int, y int) {
	middles = make([]int, len(roles))
	group := ""
	for i, role := range roles {
		if !bound[i] {
			continue
		}
		if role.Group != group {
			group = role.Group
			y = heading(d, roleLeft, y, group)
		}
		roleBox(d, role, roleLeft, y)
		middles[i] = y + roleHeight/2
		y += roleRow
	}
	return middles, y
}

// placeSubjects puts each subject as near to the middle of its roles as the others allow, which keeps crossings few.
func placeSubjects(d *drawing, subjects []Subject, middles []int) (y int) {
	if len(subjects) == 0 {
		return 0
	}
	idealY := func(subject Subject) int {
		sum := 0
		for _, edge := range subject.Edges {
			sum += middles[edge.Role]
		}
		return sum/max(len(subject.Edges), 1) - subjectHeight/2
	}
	subjects = slices.Clone(subjects)
	slices.SortStableFunc(subjects, func(a, b Subject) int { return cmp.Compare(idealY(a), idealY(b)) })
	y = heading(d, 1, 0, "Subjects")
	bottom := slices.Max(middles) + subjectRow/2
	for i, subject := range subjects {
		y = max(y, min(idealY(subject), bottom-(len(subjects)-i)*subjectRow))
		d.add(`<g class="subject">`)
		for _, edge := range subject.Edges {
			class := "edge"
			from := y + subjectHeight/2
			to := middles[edge.Role]
			if edge.Namespaced {
				class = "edge namespaced"
			}
			const bend = (subjectWidth + roleLeft) / 2
			d.add(`<path class="%s" d="M%d %dC%d %d %d %d %d %d"><title>%s</title></path>`,
				class, subjectWidth+1, from, bend, from, bend, to, roleLeft, to, edge.Detail)
		}
		d.add(`<title>%s (%s)</title><rect x="1" y="%d" width="%d" height="%d" rx="6"/>`,
			subject.Name, subject.Detail, y, subjectWidth, subjectHeight)
		d.add(`<text x="11" y="%d">%s</text><text class="note" x="11" y="%d">%s</text></g>`,
			y+16, shorten(subject.Name, 46), y+31, shorten(subject.Detail, 52))
		y += subjectRow
	}
	return y
}

func unboundRoles(d *drawing, roles []Role, bound []bool, y int) int {
	group, column := "", 0
	for i, role := range roles {
		if bound[i] {
			continue
		}
		if role.Group != group {
			y = heading(d, 1, y+column*roleRow, role.Group+" · no binding in this release")
			group, column = role.Group, 0
		}
		roleBox(d, role, 1+column*(roleLeft-1), y)
		y += column * roleRow
		column = 1 - column
	}
	return y + column*roleRow
}

func heading(d *drawing, x, y int, text string) int {
	d.add(`<text class="heading" x="%d" y="%d">%s</text>`, x, y+18, text)
	return y + headingRow
}

func roleBox(d *drawing, role Role, x, y int) {
	if role.Href != "" {
		d.add(`<a href="%s">`, role.Href)
	}
	d.add(`<g class="%s" transform="translate(%d %d)"><title>%s</title><rect width="%d" height="%d" rx="5"/>`,
		role.Class, x, y, role.Detail, roleWidth, roleHeight)
	d.add(`<text x="10" y="16">%s</text><text class="size" x="%d" y="16">%s</text></g>`,
		shorten(role.Name, 56), roleWidth-10, role.Size)
	if role.Href != "" {
		d.add(`</a>`)
	}
}
