// A layered drawing of a control-flow graph. Back edges are laid out reversed, and an edge that passes a layer gets a
// stand-in node there, so that it goes round the blocks.

const GRAPH = { layer: 44, height: 20, gap: 12, letter: 6.4, maxName: 22, sweeps: 4, maxNodes: 30000 };

// The blocks in reverse postorder, those that cannot be reached last.
function reversePostorder(nodes) {
  const [order, seen] = [[], new Set()];
  for (const root of nodes) {
    const [stack, finished] = [seen.has(root) ? [] : [[root, 0]], []];
    seen.add(root);
    while (stack.length) {
      const top = stack.at(-1);
      const next = top[0].successors.at(-++top[1]);
      if (!next) finished.push(stack.pop()[0]);
      else if (!seen.has(next)) {
        seen.add(next);
        stack.push([next, 0]);
      }
    }
    while (finished.length) order.push(finished.pop());
  }
  return order;
}

function assignLayers(nodes) {
  const edges = [];
  nodes.forEach((node, index) => Object.assign(node, { index, layer: 0, neighbours: [] }));
  for (const from of nodes) {
    for (const to of from.successors) {
      edges.push({ from, to, isBack: to.index <= from.index });
      if (to.index > from.index) to.layer = Math.max(to.layer, from.layer + 1);
    }
  }
  return edges;
}

// Gives each edge its nodes from top to bottom, and returns the layers.
function route(nodes, edges) {
  const layers = [];
  const place = (node) => (layers[node.layer] ??= []).push(node);
  nodes.forEach(place);
  for (const edge of edges) {
    const [top, bottom] = [edge.from, edge.to].sort((a, b) => a.layer - b.layer);
    edge.nodes = [top];
    for (let layer = top.layer + 1; layer < bottom.layer; layer++) {
      edge.nodes.push({ layer, width: 0, neighbours: [] });
      place(edge.nodes.at(-1));
    }
    edge.nodes.push(bottom);
    edge.nodes.slice(1).forEach((node, index) => {
      node.neighbours.push(edge.nodes[index]);
      edge.nodes[index].neighbours.push(node);
    });
  }
  return layers;
}

// Moves each node to the mean of its neighbours in the layer before, then pushes overlapping ones apart.
function spread(layers) {
  for (let sweep = 0; sweep <= GRAPH.sweeps; sweep++) {
    const direction = sweep % 2 ? -1 : 1;
    for (const layer of direction > 0 ? layers : [...layers].reverse()) {
      for (const node of layer) {
        const guides = node.neighbours.filter((other) => other.layer === node.layer - direction);
        node.wish = guides.length ? guides.reduce((sum, other) => sum + other.x, 0) / guides.length : node.x ?? 0;
      }
      layer.sort((a, b) => a.wish - b.wish);
      let [free, drift] = [-Infinity, 0];
      for (const node of layer) {
        node.x = Math.max(node.wish, free + node.width / 2);
        free = node.x + node.width / 2 + GRAPH.gap;
        drift += (node.x - node.wish) / layer.length;
      }
      for (const node of layer) node.x -= drift;
    }
  }
}

function drawEdge({ from, to, nodes, isBack }, y) {
  const half = GRAPH.height / 2;
  let path = `M${from.x + from.width / 2} ${y(from) + 5}c18 8 18 -18 1 -10`;
  if (from !== to) {
    // A back edge meets its blocks off centre, so that it does not hide the forward one.
    const points = nodes.map((node, index) => [
      node.x + (isBack ? Math.sign(nodes[index ? index - 1 : 1].x - node.x || 1) * node.width / 3 : 0),
      y(node),
    ]);
    if (from.layer > to.layer) points.reverse();
    const down = from.layer > to.layer ? -half : half;
    path = points.slice(1).map(([x, y], index) => {
      const [lastX, lastY] = points[index];
      const middle = (lastY + y) / 2;
      return `${index ? "L" : "M"}${lastX} ${lastY + down}C${lastX} ${middle} ${x} ${middle - down / 2} ${x} ${y - down}`;
    }).join("");
  }
  return svg("path", { d: path, class: classes({ edge: true, back: isBack }), "marker-end": "url(#arrow)" });
}

// Each block has a `name`, the names of its `targets`, and `properties` for its element.
function drawGraph(blocks, room) {
  const named = new Map(blocks.map((block) => [block.name, { ...block }]));
  for (const node of named.values()) {
    node.successors = [...new Set(node.targets)].flatMap((name) => named.get(name) ?? []);
    node.label = node.name.length > GRAPH.maxName ? `…${node.name.slice(1 - GRAPH.maxName)}` : node.name;
    node.width = node.label.length * GRAPH.letter + 12;
  }
  const nodes = reversePostorder([...named.values()]);
  const edges = assignLayers(nodes);
  if (edges.reduce((sum, { from, to }) => sum + Math.abs(from.layer - to.layer), 0) > GRAPH.maxNodes) {
    return html("p", { class: "faint" }, `${counted(nodes.length, "block")}: too tangled to draw.`);
  }
  const layers = route(nodes, edges);
  spread(layers);
  const left = layers.reduce((least, [first]) => Math.min(least, first.x - first.width / 2), Infinity) - 20;
  const right = layers.reduce((most, it) => Math.max(most, it.at(-1).x + it.at(-1).width / 2), -Infinity) + 20;
  const [width, height] = [right - left, layers.length * GRAPH.layer];
  const scale = Math.max(0.7, Math.min(1, (room - 16) / width));
  const y = (node) => (node.layer + 0.5) * GRAPH.layer;
  return svg("svg", { viewBox: `${left} 0 ${width} ${height}`, width: width * scale, height: height * scale },
    svg("marker", { id: "arrow", markerWidth: 7, markerHeight: 6, refX: 6, refY: 3, orient: "auto" },
      svg("path", { d: "M0 0L7 3L0 6z" })),
    edges.map((edge) => drawEdge(edge, y)),
    nodes.map((node) => svg("g", node.properties,
      svg("title", {}, node.name),
      svg("rect", { x: node.x - node.width / 2, y: y(node) - GRAPH.height / 2, width: node.width, height: GRAPH.height, rx: 4 }),
      svg("text", { x: node.x, y: y(node) + 4, "text-anchor": "middle" }, node.label))));
}
