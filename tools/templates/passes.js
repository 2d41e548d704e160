// How many unchanged lines stand around a change, and how much is drawn before the reader asks for more.
const CONTEXT = 4;
const LINES_AT_ONCE = 2000;
const VARIABLES_AT_ONCE = 200;
const FUNCTIONS_AT_ONCE = 2000;

// The function on show, its step, and its diff there.
let [shown, step, rows] = [null, 0, []];

function load(index) {
  const [versions, variables, sources, runs] = JSON.parse(byId(`function-${index}`).textContent);
  const losses = variables.flatMap(({ name, title, changes }) =>
    changes.filter((change) => change[3]).map(([step, , , cause]) => ({ step, name, title, cause })));
  const changed = new Set([...versions.map(([step]) => step), ...losses.map((loss) => loss.step)]);
  return { index, name: data.functions[index].name, versions, variables, sources, runs: runs ?? [], losses, changed };
}

// The lines before and after the step, each with a `kind`: " ", "-" or "+".
function diff() {
  let rows = [];
  for (const [version, edits] of shown.versions.filter(([version]) => version <= step)) {
    const old = rows.filter((row) => row.kind !== "-");
    const [removed, added] = version === step && step > 0 ? "-+" : [null, " "];
    let next = 0;
    rows = [];
    for (const [start, end, lines] of [...edits, [old.length, old.length, []]]) {
      for (; next < end; next++) if (next < start || removed) rows.push({ ...old[next], kind: next < start ? " " : removed });
      for (const [text, file, number] of lines) rows.push({ text, number, place: number ? `${file}:${number}` : null, kind: added });
    }
  }
  return rows;
}

const withoutParameters = (pass) => pass.split("<")[0];
const isRecord = (row) => row.text.startsWith("    #dbg_");
const isLabel = (row) => row.text.endsWith(":") && !row.text.startsWith(" ");

// Scrolls the pane alone, where scrollIntoView would move the page too.
function reveal(pane, element) {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 4;
  if (inner.left < outer.left || inner.left > outer.right - 60) pane.scrollLeft += inner.left - outer.left - outer.width / 3;
}

// Draws `count` items, and a button for the next so many.
function paged(items, count, noun, draw, wrap = (button) => button) {
  if (items.length <= count) return items.map(draw);
  const rest = items.slice(count);
  const open = () => more.replaceWith(fill(new DocumentFragment(), paged(rest, count || LINES_AT_ONCE, noun, draw, wrap)));
  const more = wrap(html("button", { class: "fold", onclick: open }, `⋯ ${counted(rest.length, noun)}`));
  return [items.slice(0, count).map(draw), more];
}

function mark(place) {
  for (const line of document.querySelectorAll(".marked")) line.classList.remove("marked");
  for (const pane of [byId("source"), byId("diff")]) {
    const lines = pane.querySelectorAll(`[data-place="${place}"]`);
    lines.forEach((line) => line.classList.add("marked"));
    if (!pane.matches(":hover")) reveal(pane, lines[0]);
  }
}

const line = (number, place, flags, text) =>
  html("div", { class: classes({ line: true, ...flags }), "data-number": number || null, "data-place": place }, text);

// `wanted` is a row that must be drawn.
function drawDiff(wanted) {
  const visible = rows.filter((row) => byId("records").checked || !isRecord(row));
  const isChange = (row) => row.kind !== " " || row === wanted;
  const showsAll = byId("whole").checked || !rows.some((row) => row.kind !== " ");
  const stretches = [];
  visible.forEach((row, index) => {
    const isNear = showsAll || index === 0 || visible.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(isChange);
    if (stretches.at(-1)?.isNear !== isNear) stretches.push({ isNear, rows: [] });
    stretches.at(-1).rows.push(row);
  });
  const draw = (row) => {
    const flags = { added: row.kind === "+", removed: row.kind === "-", record: isRecord(row), label: isLabel(row), marked: row === wanted };
    return line(row.number, row.place, flags, row.text.replace(/^/gm, `${row.kind} `));
  };
  const room = ({ isNear, rows }) => (isNear || rows.length <= 2 ? rows.indexOf(wanted) + LINES_AT_ONCE : 0);
  fill(byId("diff"), stretches.map((stretch) => paged(stretch.rows, room(stretch), "line", draw)));
  const [added, removed] = ["+", "-"].map((kind) => visible.filter((row) => row.kind === kind).length);
  const outcome = !rows.length ? "not in the module" : added || removed ? `+${added} −${removed}` : "no change";
  fill(byId("caption"), step ? [`After ${data.steps[step]} `, html("span", { class: "faint" }, outcome)] : "The input");
  byId("diff").scrollTop = 0;
  reveal(byId("diff"), byId("diff").querySelector(wanted ? ".marked" : ".added, .removed"));
}

function drawSource() {
  const placesOf = (kinds) => new Set(rows.filter((row) => kinds.includes(row.kind)).map((row) => row.place));
  const [before, after, touched] = [" -", " +", "-+"].map(placesOf);
  const excerpt = ({ name, lines }, file) => [
    html("p", { class: "faint" }, name, lines.length ? "" : " could not be read."),
    lines.map(([number, text]) => {
      const place = `${file}:${number}`;
      const [had, has] = [before.has(place), after.has(place)];
      return line(number, had || has ? place : null, { idle: !has, removed: had && !has, touched: touched.has(place) }, text);
    }),
  ];
  const none = html("p", { class: "faint" }, "No debug info: compile with -g to see the source and its variables.");
  fill(byId("source"), shown.sources.length ? shown.sources.map(excerpt) : none);
  reveal(byId("source"), byId("source").querySelector(".touched"));
}

// The blocks on one side of the diff, which is "-" or "+".
function blocksOf(side) {
  const blocks = [];
  for (const row of rows) {
    const isOwn = row.kind === " " || row.kind === side;
    if (isOwn && isLabel(row)) blocks.push({ name: row.text.slice(0, -1), row, last: "" });
    else if (blocks.length && row.text.startsWith(" ") && !isRecord(row)) {
      blocks.at(-1).touched ||= row.kind !== " ";
      if (isOwn) blocks.at(-1).last = row.text;
    }
  }
  return blocks;
}

function drawControlFlow() {
  const [side, otherSide] = byId("before").checked ? "-+" : "+-";
  const others = new Set(blocksOf(otherSide).map((block) => block.name));
  const blocks = blocksOf(side).map(({ name, row, last, touched }) => ({
    name,
    targets: [...last.matchAll(/label %("[^"]*"|[-\w$.]+)/g)].map((match) => match[1]),
    properties: {
      class: classes({ block: true, touched, [side === "+" ? "added" : "removed"]: !others.has(name) }),
      onclick: () => drawDiff(row),
    },
  }));
  const pane = fill(byId("graph"), blocks.length > 0 && drawGraph(blocks, byId("graph").clientWidth));
  reveal(pane, pane.querySelector(".added, .removed, .touched") ?? pane.querySelector(".block"));
}

function drawVariables() {
  const steps = [...shown.changed].sort((a, b) => a - b);
  const cell = ({ title, changes }, column) => {
    const [since, available, total, cause] = changes.findLast(([since]) => since <= column) ?? [];
    const loss = since === column && cause;
    return html("td", {
      class: classes({ lost: loss, faint: !total }),
      style: total ? `background: color-mix(in oklab, var(--good) ${(100 * available) / total}%, var(--bad))` : null,
      title: `${title}\n${total ? `${available} of ${counted(total, "reading")}` : "no code in its scope"}${loss ? `\n${loss}` : ""}`,
      onclick: () => go(shown.index, column),
    }, total ? percent(available / total, 0) : "–");
  };
  const heading = (column) =>
    html("th", { class: classes({ chosen: column === step }), onclick: () => go(shown.index, column) },
      withoutParameters(data.steps[column]));
  const row = (variable) =>
    html("tr", {}, html("th", { title: variable.title }, variable.name), steps.map((column) => cell(variable, column)));
  const isDamaged = (variable) => variable.changes.some((change) => change[3]);
  const variables = [...shown.variables].sort((a, b) => isDamaged(b) - isDamaged(a));
  const wide = (button) => html("tr", {}, html("td", { colspan: steps.length + 1 }, button));
  fill(byId("variables"), variables.length > 0 && html("table", {},
    html("thead", {}, html("tr", {}, html("th", {}), steps.map(heading))),
    html("tbody", {}, paged(variables, VARIABLES_AT_ONCE, "variable", row, wide))));
}

function drawRemarks() {
  const [, kept, dropped, remarks] = shown.runs.find((run) => run[0] === step) ?? [];
  const placeOf = (where) => {
    const file = shown.sources.findIndex(({ name }) => where?.startsWith(`${name}:`));
    return file < 0 ? null : `${file}:${parseInt(where.split(":").at(-1))}`;
  };
  const list = (title, names) => [html("b", {}, title), ` ${names.join(", ") || "none"}. `];
  fill(byId("remarks"),
    kept && html("p", {}, list("Analyses kept:", kept), list("Dropped:", dropped)),
    paged(shown.losses.filter((loss) => loss.step === step), VARIABLES_AT_ONCE, "variable", ({ title, cause }) =>
      html("p", {}, html("b", { class: "lost" }, "lost "), `${title}: ${cause}`)),
    paged(remarks ?? [], VARIABLES_AT_ONCE, "remark", ([isMissed, where, message]) =>
      html("p", { class: classes({ faint: isMissed }), "data-place": placeOf(where) },
        html("b", {}, isMissed ? "missed " : "done "), where && `${where.split("/").at(-1)}: `, message)));
}

function drawSteps() {
  const lossy = new Set(shown.losses.map((loss) => loss.step));
  const pane = fill(byId("steps"), data.steps.map((name, index) => html("button", {
    class: classes({ changed: shown.changed.has(index), lost: lossy.has(index), chosen: index === step }),
    title: name,
    onclick: () => go(shown.index, index),
  }, withoutParameters(name))));
  reveal(pane, pane.querySelector(".chosen"));
}

function matchingFunctions() {
  const wanted = byId("filter").value.toLowerCase();
  return [...data.functions.keys()].filter((index) => data.functions[index].name.toLowerCase().includes(wanted));
}

function drawFunctions() {
  const button = (index) => {
    const { name, lost } = data.functions[index];
    return html("button", { id: `entry-${index}`, title: name, class: classes({ chosen: index === shown?.index }), onclick: () => go(index, step) },
      html("code", {}, name),
      lost > 0 && html("span", { class: "lost", title: `${counted(lost, "variable")} lost readings` }, lost));
  };
  fill(byId("functions"), paged(matchingFunctions(), FUNCTIONS_AT_ONCE, "function", button));
}

// The address holds the function and the step, so that a view can be linked to and gone back to.
function go(index, step) {
  location.hash = new URLSearchParams({ function: data.functions[index].name.slice(1), step });
}

function draw() {
  const address = new URLSearchParams(location.hash.slice(1));
  const index = Math.max(0, data.functions.findIndex(({ name }) => name === `@${address.get("function")}`));
  byId("functions").querySelector(".chosen")?.classList.remove("chosen");
  byId(`entry-${index}`)?.classList.add("chosen");
  reveal(byId("functions"), byId(`entry-${index}`));
  if (shown?.index !== index) shown = load(index);
  step = parseInt(address.get("step"));
  if (!(step in data.steps)) step = shown.versions[1]?.[0] ?? 0;
  rows = diff();
  for (const drawPane of [drawSteps, drawSource, drawDiff, drawControlFlow, drawVariables, drawRemarks]) drawPane();
}

function onKey(event) {
  if (event.target === byId("filter") || event.ctrlKey || event.altKey || event.metaKey) return;
  const [steps, functions] = [[...shown.changed].sort((a, b) => a - b), matchingFunctions()];
  const [index, next] = {
    ArrowLeft: [shown.index, steps.findLast((other) => other < step)],
    ArrowRight: [shown.index, steps.find((other) => other > step)],
    k: [functions.findLast((other) => other < shown.index), step],
    j: [functions.find((other) => other > shown.index), step],
  }[event.key] ?? [];
  if (index === undefined || next === undefined) return;
  event.preventDefault();
  go(index, next);
}

Object.assign(byId("failure"), { hidden: !data.failure, textContent: data.failure });
if (data.functions.length) {
  byId("filter").oninput = drawFunctions;
  byId("records").onchange = byId("whole").onchange = () => drawDiff();
  byId("before").onchange = drawControlFlow;
  document.onclick = (event) => event.target.closest("[data-place]") && mark(event.target.closest("[data-place]").dataset.place);
  Object.assign(window, { onhashchange: draw, onkeydown: onKey });
  drawFunctions();
  draw();
} else {
  fill(byId("caption"), "There is no function to show.");
}
