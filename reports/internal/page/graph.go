package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// maxNodes fits a screen, and keeps a graph under Mermaid's limits of 500 edges and 50,000 characters.
const maxNodes = 24

// classes are in drawing order. Each has a title too, so that colour is never the only sign.
var classes = []struct{ name, title, style string }{
	{"wide", "Wide scope (over 30 resources, or a wildcard)", "fill:#c62828,stroke:#8e0000,color:#fff"},
	{"medium", "Medium scope (10 to 30 resources)", "fill:#ffa726,stroke:#b26a00,color:#000"},
	{"narrow", "Narrow scope (under 10 resources)", "fill:#2e7d32,stroke:#124116,color:#fff"},
	{"external", "Defined elsewhere", "fill:#e0e0e0,stroke:#757575,color:#000"},
	{"subject", "", "fill:#1565c0,stroke:#0d3c78,color:#fff"},
}

type node struct{ key, name, caption, class string }

type graph struct {
	nodes []node
	edges [][2]int
}

// graphs draws each subject beside its roles, then the roles that nobody is bound to, in as many parts as it takes.
func (p *page) graphs() []*graph {
	var subjects []node
	bound := map[node][]node{}
	isBound := map[node]bool{}
	for _, b := range p.bindings {
		if b.Name == "" {
			continue
		}
		from := node{b.Namespace, b.Name, b.Kind, "subject"}
		to := node{"", b.Role, b.RoleKind, "external"}
		if i := slices.IndexFunc(p.roles, func(r role) bool { return r.ID == b.RoleID }); i >= 0 {
			to = p.roles[i].node()
		}
		if bound[from] == nil {
			subjects = append(subjects, from)
		}
		if !slices.Contains(bound[from], to) {
			bound[from] = append(bound[from], to)
			isBound[to] = true
		}
	}
	var graphs []*graph
	withRoom := func(nodes ...node) *graph {
		if len(graphs) == 0 || !graphs[len(graphs)-1].fits(nodes) {
			graphs = append(graphs, &graph{})
		}
		return graphs[len(graphs)-1]
	}
	for _, from := range subjects {
		for roles := range slices.Chunk(bound[from], maxNodes-1) {
			g := withRoom(append([]node{from}, roles...)...)
			for _, to := range roles {
				g.edges = append(g.edges, [2]int{g.add(from), g.add(to)})
			}
		}
	}
	var unbound []node
	for _, r := range p.roles {
		if !isBound[r.node()] {
			unbound = append(unbound, r.node())
		}
	}
	for roles := range slices.Chunk(unbound, maxNodes) {
		g := withRoom(roles...)
		for _, n := range roles {
			g.add(n)
		}
	}
	return graphs
}

func (r role) node() node { return node{r.ID, r.Name, plural.Count(r.Resources, "resource"), r.Width} }

func (g *graph) fits(nodes []node) bool {
	size := len(g.nodes)
	for _, n := range nodes {
		if !slices.Contains(g.nodes, n) {
			size++
		}
	}
	return size <= maxNodes
}

func (g *graph) add(n node) int {
	if !slices.Contains(g.nodes, n) {
		g.nodes = append(g.nodes, n)
	}
	return slices.Index(g.nodes, n)
}

// mermaid numbers the nodes, since a name such as "end" would be a keyword.
func (g *graph) mermaid() string {
	var out strings.Builder
	out.WriteString("graph LR\n")
	for _, class := range classes {
		var members strings.Builder
		for i, n := range g.nodes {
			if n.class == class.name {
				caption := strings.ReplaceAll(table.MermaidLabel(n.caption), "#32;", " ")
				fmt.Fprintf(&members, "    n%d[\"%s<br/>%s\"]:::%s\n", i, table.MermaidLabel(n.name), caption, n.class)
			}
		}
		if members.Len() == 0 {
			continue
		}
		fmt.Fprintf(&out, "    classDef %s %s\n", class.name, class.style)
		if class.title == "" {
			out.WriteString(members.String())
		} else {
			fmt.Fprintf(&out, "    subgraph %s_roles[\"%s\"]\n%s    end\n", class.name, class.title, members.String())
		}
	}
	for _, edge := range g.edges {
		fmt.Fprintf(&out, "    n%d -->|binds| n%d\n", edge[0], edge[1])
	}
	return out.String()
}
