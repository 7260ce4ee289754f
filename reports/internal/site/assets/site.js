// Filters for pages that are complete without them.
"use strict";

// parse reads a resource as kubectl spells it: pods/exec, deployments.apps/scale or deployments/scale.apps.
function parse(text) {
  const [, name, early, sub, late] = text.match(/^([^./]*)(?:\.([^/]*))?(?:\/([^.]*))?(?:\.(.*))?$/s) ?? [, text];
  return { text, resource: sub === undefined ? name : `${name}/${sub}`, sub, group: early ?? late ?? "" };
}

// match tells whether a row names what is asked for, or has a wildcard that may cover it.
function match(row, query) {
  if (row.url) {
    if (row.resource.includes(query.text)) return "named";
    const covers = query.text.startsWith("/") && row.resource.endsWith("*") && query.text.startsWith(row.resource.replace(/\*+$/, ""));
    return covers ? "wildcard" : "";
  }
  if (row.group.includes(query.text) || row.resource.includes(query.text) || row.names.includes(query.text)) return "named";
  if (query.text.startsWith("/")) return "";
  const inGroup = row.group.startsWith(query.group);
  if (!inGroup && row.group !== "*") return "";
  if (row.resource.includes(query.resource)) return inGroup ? "named" : "wildcard";
  return row.resource === "*" || (query.sub !== undefined && row.resource.startsWith(`*/${query.sub}`)) ? "wildcard" : "";
}

// readRow knows the cells of a matrix: resource, API group, one for each usual verb, other verbs.
function readRow(element) {
  const [resource, group] = element.cells;
  return {
    element,
    resource: (resource.firstChild?.nodeValue ?? "").toLowerCase(),
    names: (resource.querySelector("small:not(.note)")?.textContent ?? "").replace(/^only /, "").toLowerCase(),
    group: group.textContent.trim().toLowerCase(),
    url: element.classList.contains("url"),
  };
}

function filterMatrix(form) {
  const scope = form.closest("section");
  const { q, verbs, group } = form.elements;
  let bodies;
  function apply() {
    bodies ??= [...scope.querySelectorAll(".matrix tbody")].map((body) => ({ body, rows: [...body.querySelectorAll("tr:not(.head)")].map(readRow) }));
    const query = parse(q.value.trim().toLowerCase());
    const columns = verbs.value ? verbs.value.split(" ").map(Number) : [];
    const count = { named: 0, wildcard: 0, "": 0 };
    for (const { body, rows } of bodies) {
      const chosen = !group.value || body.dataset.group === group.value;
      let any = chosen && !query.text && !columns.length;
      for (const row of rows) {
        const granted = !columns.length || columns.some((column) => row.element.cells[column].textContent.trim());
        const how = chosen && granted ? match(row, query) : "";
        row.element.hidden = !how;
        row.element.classList.toggle("maybe", how === "wildcard");
        count[how]++;
        any ||= how !== "";
      }
      body.hidden = !any;
    }
    const shown = count.named + count.wildcard;
    form.querySelector("output").textContent = !shown ? "Nothing matches"
      : `${shown} of ${shown + count[""]} rows` + (count.wildcard ? `, ${count.wildcard} through a wildcard` : "");
  }
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  // A link to a role must not end at a row that the filter hides.
  document.addEventListener("click", (event) => {
    if (bodies && event.target.closest("a[href^='#role-']")) {
      form.reset();
      apply();
    }
  });
  q.value ||= new URLSearchParams(location.search).get("q") ?? "";
  const resume = () => (q.value || verbs.value || group.value) && apply();
  resume();
  // Going back restores the fields only after this script has run.
  addEventListener("pageshow", resume);
}

document.querySelectorAll("form.filter").forEach(filterMatrix);
for (const element of document.querySelectorAll(".needs-script")) element.hidden = false;
for (const element of document.querySelectorAll(".newest-right")) element.scrollLeft = element.scrollWidth;

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=search], select")) return;
  event.preventDefault();
  (document.querySelector("form.filter input") ?? document.querySelector("input[type=search]")).focus();
});
