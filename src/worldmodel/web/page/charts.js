// Small charts. Marks are placed in percent and labels are HTML, so they fit any width without being redrawn.

import { h, svg } from "./dom.js";

/** A round number, no less than this one, whose half is round too. */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return unit * (unit === 1 ? [2, 4, 6, 8, 10] : [1, 2, 3, 4, 6, 8, 10]).find((step) => step * unit >= value);
}

function frame(marks, top, format, labels) {
  const grid = [0, 50, 100].map((y) => svg("line.grid", { x1: 0, x2: "100%", y1: `${y}%`, y2: `${y}%` }));
  return h(
    "figure.chart",
    h(
      "div.scale",
      [top, top / 2, 0].map((value) => h("span", format(value))),
    ),
    svg("svg", grid, marks),
    h(
      "div.times",
      [...new Set(labels)].map((label) => h("span", label)),
    ),
  );
}

/** Each series is `{ tone, name, values }`, stacked on the one before. */
export function bars(starts, series, { format, when }) {
  const top = roundUp(
    Math.max(2, ...starts.map((_, index) => series.reduce((sum, each) => sum + each.values[index], 0))),
  );
  const slot = 100 / starts.length;
  const marks = starts.map((start, index) => {
    let y = 100;
    const parts = series.map(({ tone, values }) => {
      const height = (100 * values[index]) / top;
      y -= height;
      return svg(`rect.${tone}`, {
        x: `${(index + 0.16) * slot}%`,
        width: `${0.68 * slot}%`,
        y: `${y}%`,
        height: `${height}%`,
        rx: 2,
      });
    });
    const amounts = series.map(({ name, values }) => `${format(values[index])} ${name}`).join(", ");
    return svg("g.bar", svg("title", `${when(start)}: ${amounts}`), parts);
  });
  return frame(marks, top, format, [starts[0], starts[starts.length >> 1], starts.at(-1)].map(when));
}

/** Each series is `{ tone, points }`, and a point is `[time, value]`. */
export function lines(series, { format, when, top, span }) {
  const all = series.flatMap((each) => each.points);
  const [first, last] = span ?? [all[0][0], all.at(-1)[0]];
  top ??= roundUp(Math.max(...all.map(([, value]) => value), 0));
  const place = ([at, value]) => [`${(100 * (at - first)) / (last - first || 1)}%`, `${100 - (100 * value) / top}%`];
  const marks = series.map(({ tone, points }) =>
    points.map((point, index) => {
      const [[x1, y1], [x2, y2]] = [place(points[index - 1] ?? point), place(point)];
      const tip = svg("title", `${when(point[0])}: ${format(point[1])}`);
      return [svg(`line.${tone}`, { x1, y1, x2, y2 }), svg(`circle.${tone}`, { cx: x2, cy: y2, r: 3 }, tip)];
    }),
  );
  return frame(marks, top, format, [first, last].map(when));
}
