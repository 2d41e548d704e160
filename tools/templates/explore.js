const ROWS_AT_FIRST = 300;
const PLOT = { left: 76, right: 668, top: 26, bottom: 330 };
const number = (value) => value.toLocaleString("en");
const share = (value) => percent(value, 1);
// `sign` makes less better.
const FIGURES = [
  { key: "executed", name: "instructions executed", show: number, sign: 1 },
  { key: "size", name: "size", show: number, sign: 1 },
  { key: "variables", name: "variables available", show: share, sign: -1 },
  { key: "lines", name: "lines kept", show: share, sign: -1 },
].filter((figure) => data.input[figure.key] !== null);
const COLUMNS = [
  { key: "rank", name: "rank", show: number, sign: 1 },
  { key: "pareto", name: "front", show: (is) => (is ? "●" : ""), sign: -1 },
  ...FIGURES,
  { key: "compile", name: "compile", show: (time) => `${time.toFixed(1)} ms`, sign: 1 },
  { key: "count", name: "pipelines", show: number, sign: -1 },
  { key: "passes", name: data.prefix ? `passes after ${data.prefix}` : "passes", sign: 1,
    show: (passes) => html("code", {}, passes.slice(data.prefix.length).replace(/^,/, "") || "(none)") },
];

const results = data.results.map((result, index) => ({
  ...result,
  rank: index + 1,
  count: result.pipelines.length,
  passes: result.pipelines[0].passes,
  compile: result.pipelines[0].compile_ms,
}));
const state = { chosen: results[0], column: COLUMNS[0], direction: 1, rows: ROWS_AT_FIRST };
const describe = (result) => FIGURES.map(({ key, name, show }) => `${name} ${show(result[key])}`).join(", ");

function choose(result) {
  state.chosen = result;
  draw();
}

// Places a figure's values from 0 to 1, and finds round ones to label.
function axis(id) {
  const figure = FIGURES[byId(id).selectedIndex];
  const values = results.map((result) => result[figure.key]);
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const unit = figure.show === share ? 0.001 : 1;
  const margin = Math.max((most - least) * 0.06, unit);
  const [low, high] = [least - margin, most + margin];
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = Math.max(unit, [1, 2, 5, 10].map((it) => it * power).find((it) => (high - low) / it <= 6));
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high; index++) ticks.push(index * step);
  const cost = (result) => figure.sign * result[figure.key];
  return { ...figure, least, most, ticks, cost, at: (value) => (value - low) / (high - low) };
}

function drawPlot() {
  const [x, y, colour] = ["x", "y", "colour"].map(axis);
  const across = (value) => PLOT.left + x.at(value) * (PLOT.right - PLOT.left);
  const up = (value) => PLOT.bottom - y.at(value) * (PLOT.bottom - PLOT.top);
  const paint = (value) =>
    `color-mix(in oklab, #1668d6 ${100 * (0.5 - colour.sign * (colour.at(value) - 0.5))}%, #f5a623)`;
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);

  // The front of the two figures on the axes alone.
  const stairs = [];
  for (const result of [...results].sort((a, b) => x.cost(a) - x.cost(b) || y.cost(a) - y.cost(b))) {
    if (!stairs.length || y.cost(result) < y.cost(stairs.at(-1))) stairs.push(result);
  }
  const path = stairs.map((it, index) => `${index ? "H" : "M"}${across(it[x.key])} ${index ? "V" : ""}${up(it[y.key])}`);
  const weight = (result) => (result === state.chosen ? 2 : +result.pareto);
  const point = (result) =>
    svg("circle", {
      cx: across(result[x.key]), cy: up(result[y.key]), r: weight(result) ? 6 : 4,
      class: classes({ pareto: result.pareto, chosen: result === state.chosen }),
      style: `fill: ${paint(result[colour.key])}`,
      onclick: () => choose(result),
    }, svg("title", {}, `${result.passes}\n${describe(result)}`));
  const key = (place, words, properties) =>
    [svg("circle", { cx: place, cy: 11, r: 5, ...properties }), text(place + 10, 15, "start", words)];
  fill(byId("plot"),
    x.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M${across(tick)} ${PLOT.top}V${PLOT.bottom}` }),
      text(across(tick), PLOT.bottom + 15, "middle", x.show(tick)),
    ]),
    y.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M${PLOT.left} ${up(tick)}H${PLOT.right}` }),
      text(PLOT.left - 6, up(tick) + 4, "end", y.show(tick)),
    ]),
    text((PLOT.left + PLOT.right) / 2, PLOT.bottom + 34, "middle", x.name),
    text(0, 15, "start", y.name),
    key(210, "on the front", { class: "pareto", fill: "none" }),
    text(510, 15, "end", `${colour.name}:`),
    [colour.least, colour.most].map((it, index) => key(524 + 76 * index, colour.show(it), { style: `fill: ${paint(it)}` })),
    svg("path", { class: "stairs", d: path.join(" ") }),
    [...results].sort((a, b) => weight(a) - weight(b)).map(point));
}

function drawTable() {
  const { key, sign } = state.column;
  const order = sign * state.direction;
  const shown = results.filter((result) => result.pareto || !byId("front").checked);
  shown.sort((a, b) => order * ((a[key] > b[key]) - (a[key] < b[key])));
  const sortBy = (column) => {
    Object.assign(state, { column, direction: column === state.column ? -state.direction : 1 });
    drawTable();
  };
  const heading = (column) =>
    html("th", { "aria-sort": column === state.column ? (order > 0 ? "ascending" : "descending") : null },
      html("button", { onclick: () => sortBy(column) }, column.name));
  const row = (result) =>
    html("tr", { class: classes({ chosen: result === state.chosen }), onclick: () => choose(result) },
      COLUMNS.map(({ key, show }) => html("td", {}, show(result[key]))));
  const input = COLUMNS.map(({ key, show }) => (key in data.input ? show(data.input[key]) : key === "passes" && "(the input)"));
  fill(byId("table"),
    html("thead", {}, html("tr", {}, COLUMNS.map(heading)), html("tr", { class: "faint" }, input.map((it) => html("td", {}, it)))),
    html("tbody", {}, shown.slice(0, state.rows).map(row)));
  byId("more").hidden = shown.length <= state.rows;
}

function drawDetails() {
  const { rank, option, pipelines } = state.chosen;
  fill(byId("details"),
    html("h2", {}, rank === 1 ? `Best for ${data.goal}` : `Result ${rank}`),
    html("code", { id: "option" }, option),
    html("div", {}, describe(state.chosen)),
    pipelines.length > 1 && [
      html("div", { class: "faint" }, `${pipelines.length} pipelines give exactly this result:`),
      html("pre", {}, pipelines.map((member) => member.passes).join("\n")),
    ]);
}

function drawPairs() {
  const passes = [...new Set(data.pairs.flatMap((pair) => [pair.first, pair.second]))];
  const cell = (row, column) => {
    const pair = data.pairs.find((it) => row !== column && [it.first, it.second].every((pass) => pass === row || pass === column));
    if (!pair) return html("td", {});
    const [isBetter, gain] = [pair.first === row, (100 * pair.gain).toFixed(1)];
    const title = `${pair.identical} of ${pair.swaps} swaps of the two as neighbours leave the result identical`;
    if (+gain === 0) return html("td", { title, class: "faint" }, pair.commute ? "commute" : "0.0%");
    return html("td", { title, class: isBetter ? "better" : "worse" }, `${isBetter ? "+" : "−"}${gain}%`);
  };
  fill(byId("pairs"),
    html("h2", {}, "Which order matters"),
    html("div", { class: "faint" }, `The gain in ${data.goal} with the row's pass just before the column's, not after it.`),
    html("table", {},
      html("tr", {}, html("td", {}), passes.map((pass) => html("th", {}, pass))),
      passes.map((row) => html("tr", {}, html("th", {}, row), passes.map((column) => cell(row, column))))));
}

function draw() {
  if (!results.length) return;
  drawPlot();
  drawTable();
  drawDetails();
}

const frontSize = results.filter((result) => result.pareto).length;
fill(byId("overview"),
  `${counted(data.pipelines, "pipeline")}, ${counted(results.length, "distinct result")}, ${frontSize} on the Pareto front`,
  data.notes.map((note) => html("div", {}, note)));
fill(byId("findings"), data.findings.map(({ pipelines, file, shortest, message, reduce }) =>
  html("details", { class: "failure" },
    html("summary", {}, `${counted(pipelines.length, "pipeline")} failed on ${file}: ${message.split("\n")[0]}`),
    html("pre", {}, `-passes=${shortest}\n${message}`, reduce && `\n\nTo reduce it: ${reduce}`))));
["y", "x", "colour"].forEach((id, index) => {
  fill(byId(id), FIGURES.map((figure) => html("option", {}, figure.name)));
  Object.assign(byId(id), { selectedIndex: index % FIGURES.length, onchange: draw });
});
byId("front").onchange = draw;
byId("more").onclick = () => {
  state.rows = Infinity;
  draw();
};
if (data.pairs.length) drawPairs();
draw();
